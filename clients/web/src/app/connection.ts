// The page's WebSocket. Its address is beside the page's own, so it carries the same token.
import { signal } from "@preact/signals";

import { Daemon } from "../daemon";
import type { Link, Wire } from "../host";
import { words } from "./strings";

const shortestPause = 200;
const longestPause = 3000;

/** The daemon answers, but does not take this address's token. Trying again cannot help. */
export const refused = signal(false);

// A page is not told why a handshake failed, so it asks for itself.
const isRefused = () =>
  fetch(".", { cache: "no-store" }).then(
    ({ status }) => status >= 400 && status < 500,
    () => false,
  );

class Socket implements Wire {
  private socket?: WebSocket;

  send(frame: string): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(frame);
  }

  connect(onFrame: (frame: string) => void, onLink: (link: Link) => void, pause = shortestPause): void {
    this.socket = new WebSocket(new URL("rpc", location.href).href.replace("http", "ws"));
    this.socket.onmessage = ({ data }: MessageEvent<string>) => onFrame(data);
    this.socket.onopen = () => {
      pause = shortestPause;
      onLink({ state: "up" });
    };
    this.socket.onclose = async () => {
      onLink({ state: "down", reason: words.link.down });
      refused.value = await isRefused();
      if (!refused.value) setTimeout(() => this.connect(onFrame, onLink, Math.min(2 * pause, longestPause)), pause);
    };
  }
}

export const daemon = new Daemon(new Socket());
