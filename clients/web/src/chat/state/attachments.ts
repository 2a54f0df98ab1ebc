// Turns files, and the blocks of earlier messages, into chips.
import type { ContentBlock } from "../../acp";
import { baseName } from "../../format";
import type { Chip } from "../../host";
import { strings } from "../../strings";
import { placeOfLink } from "../../ui/places";
import { attachmentIn } from "./items";
import { largestMessage } from "./outbox";

let chips = 0;
const newId = () => `attachment ${++chips}`;

function base64(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error ?? new Error());
    reader.readAsDataURL(file);
  });
}

async function blockOf(file: File): Promise<ContentBlock> {
  const [uri, mimeType] = [`attachment:${encodeURIComponent(file.name)}`, file.type];
  if (file.size > (largestMessage * 3) / 4) throw new Error(strings.composer.tooLarge);
  if (/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return { type: "image", mimeType, data: await base64(file) };
  if (mimeType === "application/pdf")
    return { type: "resource", resource: { uri, mimeType, blob: await base64(file) } };
  const text = await file.text();
  if (/[\0\uFFFD]/.test(text)) throw new Error(strings.composer.cannotAttach(file.name));
  return { type: "resource", resource: { uri, text } };
}

export async function chipOfFile(file: File): Promise<Chip> {
  return { id: newId(), label: file.name, block: await blockOf(file) };
}

export function chipOfLink(uri: string): Chip {
  const chip = chipOfBlock({ type: "text", text: `[](${uri})` });
  return { ...chip, block: { type: "resource_link", name: chip.label, uri } };
}

export function chipOfBlock(block: ContentBlock): Chip {
  const uri = attachmentIn(block)?.uri ?? "";
  const place = placeOfLink(uri.replace(/^attachment:/, ""));
  const kind = block.type === "image" ? strings.composer.image : strings.composer.attachment;
  const label = place ? baseName(place.path) + (place.line ? `:${place.line}` : "") : uri || kind;
  return { id: newId(), label, block, ...(uri.startsWith("file:") && place) };
}
