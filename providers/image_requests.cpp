#include "providers/image_requests.hpp"

#include <array>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "providers/formats/formats.hpp"
#include "providers/listings.hpp"

namespace tenon::providers {
namespace {

std::string gemini_image_body(const ImageWish& wish) {
  json::array parts;
  parts.emplace_back(json::object()).as_object()["text"] = wish.prompt;
  if (wish.source) {
    parts.emplace_back(json::object()).as_object()["inlineData"] =
        json::object{{"mimeType", wish.source->mime}, {"data", wish.source->data}};
  }
  json::object body;
  body["contents"].emplace_array().push_back(json::object{{"role", "user"}, {"parts", std::move(parts)}});
  json::object& settings = body["generationConfig"].emplace_object();
  settings["responseModalities"] = json::array{"TEXT", "IMAGE"};
  if (wish.shape) {
    settings["imageConfig"].emplace_object()["aspectRatio"] =
        std::array{"1:1", "3:2", "2:3"}.at(static_cast<std::size_t>(*wish.shape));
  }
  return serialize(body);
}

json::object image_fields(const Model& model, const ImageWish& wish) {
  json::object fields{{"model", model.id}, {"prompt", wish.prompt}};
  if (model.id.find("gpt-image") !=
      npos) {  // These refuse response_format, and the others answer with a link without it.
    fields["output_format"] = wish.format;
  } else {
    fields["response_format"] = "b64_json";
  }
  if (wish.shape)
    fields["size"] = std::array{"1024x1024", "1536x1024", "1024x1536"}.at(static_cast<std::size_t>(*wish.shape));
  if (wish.transparent) fields["background"] = "transparent";
  return fields;
}

std::string image_form(const json::object& fields, const Media& image, std::string_view boundary) {
  const std::string start = fmt::format("--{}\r\nContent-Disposition: form-data; name=", boundary);
  std::string body;
  for (const auto& field : fields)
    body += fmt::format("{}\"{}\"\r\n\r\n{}\r\n", start, std::string_view(field.key()), Peek(field.value()).text());
  return body + fmt::format("{}\"image\"; filename=\"image.{}\"\r\nContent-Type: {}\r\n\r\n{}\r\n--{}--\r\n", start,
                            image.mime.substr(image.mime.find('/') + 1), image.mime, from_base64(image.data), boundary);
}

}  // namespace

ImageRequest image_request(const Model& model, const ImageWish& wish) {
  Headers headers = listing_headers(model);
  std::erase_if(headers, [](const auto& each) { return each.first == "content-type" || each.first == "accept"; });
  const auto request = [&](const std::string& path, std::string type, std::string body) {
    headers.emplace_back("content-type", std::move(type));
    return ImageRequest{model.base_url + path, std::move(headers), std::move(body)};
  };
  if (model.format == &anthropic_format)
    throw BadInput(model.name() + " makes no images: set image_model to one that does");
  if (model.format == &gemini_format) {
    if (wish.transparent)
      throw BadInput(model.name() + " makes no transparent images: set image_model to one of OpenAI's");
    return request("/models/" + model.id + ":generateContent", "application/json", gemini_image_body(wish));
  }
  const json::object fields = image_fields(model, wish);
  if (!wish.source) return request("/images/generations", "application/json", serialize(fields));
  const std::string boundary = random_id() + random_id();
  return request("/images/edits", "multipart/form-data; boundary=" + boundary,
                 image_form(fields, *wish.source, boundary));
}

std::string image_in(std::string_view answer) {
  const json::value parsed = parse_json(answer);
  const Peek all(parsed), candidate = all["candidates"][0];
  std::string_view image = all["data"][0]["b64_json"].text();
  std::string said = all["data"][0]["url"] ? "It gave a link instead." : "";
  for (const json::value& item : candidate["content"]["parts"].items()) {
    const Peek part(item);
    if (part["thought"].is_true()) continue;
    if (part["inlineData"]) image = part["inlineData"]["data"].text();
    said += part["text"].text();
  }
  if (!image.empty()) return from_base64(image);
  if (said.empty()) said.append(all["promptFeedback"]["blockReason"].text()).append(candidate["finishReason"].text());
  throw Error("The model made no image. " + summary(said, 300));
}

}  // namespace tenon::providers
