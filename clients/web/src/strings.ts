// Every word that the chat view shows. The pages of the browser app have theirs in app/strings.ts.
export const strings = {
  link: {
    lost: "The connection to tenon is lost.",
  },
};
