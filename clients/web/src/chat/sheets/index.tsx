// Everything that opens over the conversation. It is no part of the first load.
import type { ComponentChildren } from "preact";

import { strings } from "../../strings";
import { Sheet } from "../../ui/sheet";
import { SessionList } from "../session-list";
import type { Opened } from "../state/chat";
import type { Props } from "../view";
import { Branches } from "./branches";
import { Context, Shortcuts } from "./facts";
import { Jobs } from "./jobs";
import { MessageMenu, OptionMenu, SessionMenu } from "./menus";
import { Keys, Models } from "./models";

export type SheetProps = Props & { close: () => void };

function contentOf(opened: Opened, props: SheetProps): [title: string, body: ComponentChildren, wide?: boolean] {
  switch (opened.name) {
    case "sessions":
      return [strings.tabs.all, <SessionList chat={props.chat} />, true];
    case "menu":
      return [strings.menu.session, <SessionMenu {...props} />];
    case "message":
      return [strings.menu.message, <MessageMenu {...props} id={opened.id} />];
    case "option":
      return [props.session.option(opened.id)?.name ?? "", <OptionMenu {...props} id={opened.id} />];
    case "models":
      return [strings.commands.model, <Models {...props} />];
    case "provider":
      return [strings.commands.model, <Models {...props} provider={opened.provider} />];
    case "keys":
      return [strings.models.pasteKey, <Keys {...props} />];
    case "branches":
      return [strings.branches.title, <Branches {...props} />, true];
    case "jobs":
      return [strings.jobs.title, <Jobs {...props} />, true];
    case "context":
      return [strings.gauges.title, <Context {...props} />];
    case "shortcuts":
      return [strings.shortcuts.title, <Shortcuts />];
  }
}

export function OpenSheet({ opened, ...props }: Props & { opened: Opened }) {
  const close = () => (props.chat.sheet.value = undefined);
  const [title, body, wide] = contentOf(opened, { ...props, close });
  return (
    <Sheet title={title} anchor={opened.anchor} wide={wide} onClose={close}>
      {body}
    </Sheet>
  );
}
