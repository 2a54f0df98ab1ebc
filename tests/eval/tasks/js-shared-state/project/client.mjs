import { defaults } from "./defaults.mjs";
import { merge } from "./merge.mjs";

export class Client {
  constructor(options = {}) {
    this.options = merge(defaults, options);
  }

  setHeader(name, value) {
    this.options.headers[name] = value;
  }

  retryOn(status) {
    this.options.retry.statuses.push(status);
  }
}
