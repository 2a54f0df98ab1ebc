export { Chat } from "./state/chat";
export { ChatView } from "./view";
