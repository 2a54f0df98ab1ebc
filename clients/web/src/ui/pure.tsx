import { Component, type ComponentChildren, type ComponentType, h } from "preact";

/** The component, drawn again only when a prop or a signal that it reads has changed. */
export function pure<Props extends object>(draw: (props: Props) => ComponentChildren): ComponentType<Props> {
  return class extends Component<Props> {
    override shouldComponentUpdate(next: Props) {
      return (Object.keys(next) as (keyof Props)[]).some((key) => next[key] !== this.props[key]);
    }
    render() {
      return h(draw, this.props);
    }
  };
}
