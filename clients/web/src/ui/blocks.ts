// Splits growing Markdown into blocks. Only the last ones are read again, and the others keep their identity.
import { Lexer, type MarkedToken, type Token } from "marked";

const deepest = 50;
const mostMarks = 600;

// Pairing marks of emphasis can take time that grows with the square of their number.
class CautiousLexer extends Lexer {
  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    if (text.split(/[*_[]+/).length <= mostMarks) return super.inlineTokens(text, tokens);
    tokens.push({ type: "escape", raw: text, text });
    return tokens;
  }
}

function fits(token: Token, room: number): boolean {
  const { tokens, items } = token as { tokens?: Token[]; items?: Token[] };
  return room > 0 && (tokens ?? items ?? []).every((inner) => fits(inner, room - 1));
}

// What is nested too deeply for the stack, or for the page, is shown as it was written.
function lex(text: string): MarkedToken[] {
  const verbatim = (raw: string): MarkedToken => ({ type: "html", raw, text: raw, pre: false, block: true });
  try {
    const tokens = new CautiousLexer({ gfm: true, breaks: true }).lex(text) as MarkedToken[];
    return tokens.map((token) => (fits(token, deepest) ? token : verbatim(token.raw)));
  } catch {
    return [verbatim(text)];
  }
}

export class Blocks {
  private settledText = "";
  private settled: MarkedToken[] = [];

  of(source: string): MarkedToken[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.settledText)) [this.settledText, this.settled] = ["", []];
    const rest = text.slice(this.settledText.length);
    const tokens = lex(rest);
    const all = [...this.settled, ...tokens];

    // A block is settled by a blank line and two more blocks: the first of them may yet turn out to continue it.
    const cut = tokens.findLastIndex((token, n) => {
      const isBreak = token.type !== "space" && tokens[n - 1]?.type === "space";
      return isBreak && tokens.slice(n + 1).some((later) => later.type !== "space");
    });
    const done = tokens.slice(0, Math.max(cut, 0));
    const doneText = done.map((token) => token.raw).join("");
    if (rest.startsWith(doneText) && !tokens.some((token) => token.type === "def")) {
      this.settled.push(...done);
      this.settledText += doneText;
    }
    return all;
  }
}
