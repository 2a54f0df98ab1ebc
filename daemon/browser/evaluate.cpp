// The action that runs the model's script.
#include <fmt/format.h>

#include "daemon/browser/actions.hpp"
#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

// Called on a script's value. It gives JSON in which elements, errors, maps and cycles have a form too.
constexpr std::string_view describe_value = R"(async function (element) {
  const value = await (typeof this === "function" ? this(element) : this);
  const above = [];
  return typeof value === "string" ? value : String(JSON.stringify(value, function (key, each) {
    if (each instanceof Node) return each.outerHTML ?? each.textContent;
    if (each instanceof Error || typeof each === "bigint" || typeof each === "function") return String(each);
    if (typeof each !== "object" || each === null) return each;
    above.length = above.findIndex(([, shown]) => shown === this) + 1;
    if (above.some(([given]) => given === each)) return "[circular]";
    above.push([each, Symbol.iterator in each ? [...each] : each]);
    return above.at(-1)[1];
  })).slice(0, 1e6);
})";

}  // namespace

void Actions::evaluate() {
  const std::string& script = text();
  const Target element = has_target() ? target() : Target{0, step.tab().id};
  const World world = step.world_of(element.frame, true);
  json::array arguments;
  if (element.ref != 0) {  // From tenon's world into the page's.
    const json::value own = step.evaluate(step.world_of(element.frame), fmt::format("nodeOf({})", element.ref));
    const json::value node = step.call(world.session, "DOM.describeNode", {{"objectId", Peek(own)["objectId"].text()}});
    const json::value pages =
        step.call(world.session, "DOM.resolveNode",
                  {{"backendNodeId", Peek(node)["node"]["backendNodeId"].integer()}, {"executionContextId", world.id}});
    arguments.emplace_back(json::object{{"objectId", Peek(pages)["object"]["objectId"].text()}});
  }
  json::value value = step.evaluate(world, script, {{"replMode", true}, {"userGesture", true}});
  if (const std::string object(Peek(value)["objectId"].text()); !object.empty()) {
    value = outcome_of(step.call(world.session, "Runtime.callFunctionOn",
                                 {{"objectId", object},
                                  {"functionDeclaration", describe_value},
                                  {"arguments", arguments},
                                  {"awaitPromise", true},
                                  {"userGesture", true}}));
  }
  const std::string shown = shown_value(Peek(value));
  const std::size_t limit = context.output_limit / 2;
  answer = fmt::format("Value: {}{}\n", head(shown, limit), shown.size() > limit ? "… (cut short)" : "");
}

}  // namespace tenon::browser
