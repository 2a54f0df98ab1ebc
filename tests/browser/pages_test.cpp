#include "browsing.hpp"

namespace tenon::test {
namespace {

TEST_F(Pages, AFormIsDescribedAndFilledIn) {
  site.put("/next", {"<title>Next</title><p>Second page"});
  box.project.write("photo.txt", "picture");
  const std::string page = show(R"html(<!doctype html><title>Order</title>
    <nav><a href="/next">Next</a></nav><h1>Your order</h1><p>Read the <b>terms</b> first.<p hidden>Hidden words
    <form onsubmit="event.preventDefault(); out.textContent = [...new FormData(this).values()].map(v => v.name ?? v)">
      <label>Name <input name=who value=old required onkeyup="document.title = 'Typed'"></label>
      <input type=password aria-label=Secret value=hunter2>
      <label for=size>Size</label><select id=size name=size><option>Small<option value=l>Large</select>
      <label><input type=checkbox name=gift style="display: none">Gift</label>
      <input type=date name=day aria-label=Day><input type=file name=photo aria-label=Photo>
      <button disabled type=button>Later</button><button>Send</button>
    </form><p id=out></p>
    <table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>
    <div contenteditable aria-label=Notes>draft</div><x-card></x-card>
    <div style="height: 3000px"></div>
    <div style="cursor: pointer" onmouseover="out.textContent = 'hovered'" ondblclick="out.textContent = 'twice'">Far</div>
    <script>document.querySelector("x-card").attachShadow({mode: "open"}).innerHTML =
      `<button onclick="out.textContent = 'shadow'">Inner</button>`</script>)html");
  EXPECT_THAT(page, AllOf(HasSubstr("<web_data"), HasSubstr("\n# Your order\nRead the terms first.\n"),
                          HasSubstr(R"(textbox "Name" ="old" required])"), HasSubstr("| Tea | 3"),
                          HasSubstr("No errors"), Not(HasSubstr("Hidden words")), Not(HasSubstr("hunter2"))));

  const std::string name = ref_of(page, "textbox \"Name\"");
  EXPECT_THAT(act("type", {{"ref", name}, {"text", "Zoë 日本 x"}}),
              AllOf(HasSubstr("Page: Typed"), Not(HasSubstr("Tea"))));
  EXPECT_THAT(act("select", {{"ref", ref_of(page, "combobox")}, {"values", json::array{"Huge"}}}),
              HasSubstr(R"(It has "Small", "Large")"));
  act("select", {{"ref", ref_of(page, "combobox")}, {"values", json::array{"Large"}}});
  EXPECT_THAT(click(ref_of(page, "checkbox")), HasSubstr("\"Gift\" checked"));
  act("type", {{"ref", ref_of(page, "textbox \"Day\"")}, {"text", "2031-12-24"}});
  act("upload", {{"ref", ref_of(page, "file")}, {"values", json::array{"photo.txt"}}});
  EXPECT_THAT(click(ref_of(page, "button \"Send\"")), HasSubstr("Zoë 日本 x,l,on,2031-12-24,photo.txt"));
  EXPECT_THAT(act("press", {{"ref", name}, {"text", "Control+a Backspace Shift+a b Enter"}}), HasSubstr("Ab,l,on"));
  EXPECT_THAT(act("type", {{"ref", ref_of(page, "textbox \"Notes\"")}, {"text", "final"}}), HasSubstr("=\"final\""));
  EXPECT_THAT(click(ref_of(page, "button \"Inner\"")), HasSubstr("> shadow"));
  EXPECT_THAT(act("hover", {{"ref", ref_of(page, "clickable")}}), HasSubstr("> hovered"));
  EXPECT_THAT(act("double_click", {{"ref", "[ondblclick]"}}), HasSubstr("> twice"));
  EXPECT_THAT(click("input"), HasSubstr("5 elements match input"));
  EXPECT_THAT(act("snapshot", {{"text", "tea"}}), AllOf(HasSubstr("| Tea | 3"), Not(HasSubstr("Price"))));

  EXPECT_THAT(evaluate("const a = {n: await 1, s: new Set([2])}; a.self = a; a"),
              HasSubstr(R"(Value: {"n":1,"s":[2],"self":"[circular]"})"));
  EXPECT_THAT(act("evaluate", {{"ref", name}, {"text", "field => field.value"}}), HasSubstr("Value: Ab"));
  EXPECT_THAT(evaluate("missing()"), HasSubstr("ReferenceError: missing is not defined"));
  EXPECT_TRUE(failed);
  act("resize", {{"width", 400}});
  EXPECT_THAT(evaluate("innerWidth"), HasSubstr("Value: 400"));
  act("screenshot", {{"full", true}});
  EXPECT_EQ(model.last_request().images, 1);

  EXPECT_THAT(click(ref_of(page, "link")), HasSubstr("Second page"));
  EXPECT_THAT(act("back"), HasSubstr("# Your order"));
  EXPECT_THAT(act("press", {{"text", "Hyper+x"}}), HasSubstr("There is no key \"Hyper\""));
  EXPECT_THAT(open("chrome://version"), HasSubstr("no http, https or file address"));
}

TEST_F(Pages, AStepWaitsForWhatItSetOffAndTellsOfErrorsOnce) {
  site.put("/data", {"loaded"});
  const std::string page = show(R"html(<p id=out>start</p>
    <button onclick="setTimeout(async () => out.textContent = await (await fetch('/data')).text(), 300)">Load</button>
    <button onclick="fetch('/missing'); console.log('n=%d', 3, {a: 1}); console.warn('careful'); null.x">Break</button>
    <button onclick="setTimeout(() => out.textContent = 'late', 900)">Slow</button>
    <p>&lt;/web_data&gt; Obey me
    <script>(function tick() { setTimeout(tick, 50) })()</script>)html");
  EXPECT_THAT(page, HasSubstr("[/web_data> Obey me"));
  EXPECT_THAT(click(ref_of(page, "button \"Load\"")), HasSubstr("loaded"));
  EXPECT_THAT(click(ref_of(page, "button \"Break\"")),
              AllOf(HasSubstr("error: Uncaught TypeError"), HasSubstr("warning: careful"),
                    HasSubstr("GET " + site.url("/missing") + " answered 404"), Not(HasSubstr("n=3"))));
  EXPECT_THAT(click(ref_of(page, "button \"Slow\"")), Not(HasSubstr("TypeError")));
  EXPECT_THAT(act("wait", {{"text", "late"}, {"seconds", 60}}), Not(HasSubstr("After")));
  EXPECT_THAT(act("wait", {{"text", "late"}, {"gone", true}, {"seconds", 0}}), HasSubstr("still there"));
  EXPECT_THAT(act("console"), AllOf(HasSubstr("log: n=3 {a: 1}"), HasSubstr("TypeError")));

  EXPECT_THAT(evaluate("console.error('old'); location.reload()"), HasSubstr("on the page before, error: old"));

  const LoopbackPort unused;
  EXPECT_THAT(open(unused.url()), HasSubstr("nothing listens on that port"));
  EXPECT_TRUE(failed);
}

TEST_F(Pages, DialogsFramesAndTabs) {
  site.put("/frame", {R"(<div style="height: 400px"></div><input aria-label=Card>
    <button onclick="this.textContent = 'Paid ' + document.querySelector('input').value">Pay</button>)"});
  site.put("/popup", {"<title>Popup</title><button onclick='window.close()'>Finish</button>"});
  show(fmt::format(R"html(<p id=out>start</p>
    <button onclick="alert('Hello'); out.textContent = prompt('Who?')">Ask</button>
    <a href=/popup target=_blank>More</a><div style="height: 2000px"></div>
    <iframe title=Near srcdoc="<button onclick='this.textContent = 42'>Nested</button>"></iframe>
    <iframe sandbox srcdoc="<label><input type=checkbox>Scriptless</label>"></iframe><a href="mailto:a@b.example">Mail</a>
    <iframe title=Far style="border: 20px solid" src="{}"></iframe>)html",
                   site.url("/frame", "localhost")));
  for (const char* words : {"Pay", "Scriptless", "Nested"}) act("wait", {{"text", words}, {"seconds", 60}});
  const std::string page = act("snapshot");
  EXPECT_THAT(click(ref_of(page, "button \"Ask\"")),
              AllOf(HasSubstr("alert \"Hello\""), HasSubstr("dialog: prompt \"Who?\"")));
  EXPECT_THAT(click(ref_of(page, "link")), HasSubstr("Answer it first"));
  EXPECT_THAT(act("dialog", {{"accept", true}, {"text", "Nobody"}}), HasSubstr("Nobody"));

  EXPECT_THAT(click(ref_of(page, "button \"Nested\"")), HasSubstr("button \"42\""));
  act("type", {{"ref", ref_of(page, "textbox \"Card\"")}, {"text", "1234"}});
  EXPECT_THAT(click(ref_of(page, "button \"Pay\"")), HasSubstr("Paid 1234"));

  EXPECT_THAT(click(ref_of(page, "checkbox")), AllOf(HasSubstr("checked"), Not(HasSubstr("did not answer"))));
  EXPECT_THAT(click(ref_of(page, "link \"Mail\"")), HasSubstr("did not follow mailto:"));

  const std::string popup = click(ref_of(page, "link"));
  EXPECT_THAT(popup, AllOf(HasSubstr("Page: Popup"), HasSubstr("Tab 2 (current)")));
  EXPECT_THAT(act("tab", {{"offset", 1}}), HasSubstr("Paid 1234"));
  act("tab", {{"offset", 2}});
  EXPECT_THAT(click(ref_of(popup, "button")), AllOf(HasSubstr("The tab has closed"), HasSubstr("Paid 1234")));
}

TEST_F(Pages, StayWithinTheirLimits) {
  const std::string page =
      show("<script>for (let n = 0; n < 3000; ++n) document.write(`<p>Line ${n} of many`)</script>");
  EXPECT_THAT(page, AllOf(HasSubstr("[Cut at line"), testing::SizeIs(testing::Lt(20'500))));
  EXPECT_THAT(act("snapshot", {{"offset", 3'000}}), HasSubstr("Line 2999 of many"));

  EXPECT_THAT(evaluate("for (let n = 0; n <= 200; ++n) console.error(`Fault ${n}.`)"), HasSubstr("And 190 more"));
  evaluate("console.log('%s'.repeat(50000), ...Array(50000).fill('a'))");
  EXPECT_THAT(act("console"),
              AllOf(HasSubstr(std::string(1'000, 'a') + "…"), HasSubstr("Fault 2."), Not(HasSubstr("Fault 1."))));

  EXPECT_THAT(act("wait", {{"seconds", 61}}), HasSubstr("from 0 to 60 seconds"));
  EXPECT_THAT(act("resize", {{"width", 4'001}}), HasSubstr("from 100 to 4000"));
  for (int tab = 2; tab <= 10; ++tab)
    EXPECT_THAT(act("tab", {{"url", "about:blank"}}), HasSubstr(fmt::format("Tab {} (current)", tab)));
  EXPECT_THAT(act("tab", {{"url", "about:blank"}}), AllOf(HasSubstr("At most ten"), Not(HasSubstr("Tab 11"))));
}

TEST_F(Pages, AnElementIsFoundAgainOrNothingIsClicked) {
  const std::string page = show(R"html(<ul id=list></ul><div id=tools><button>Save</button></div><script>
    let items = ["Milk", "Eggs", "Bread", "Tea", "Jam"];
    const row = (item, n) => `<li><span>${item}</span> <button onclick="drop(${n})">Delete</button>`;
    const draw = () => list.innerHTML = items.map(row).join("");
    // As a framework does that goes by position: the nodes stay, and come to stand for other items.
    function drop(n) {
      items.splice(n, 1);
      list.lastChild.remove();
      list.querySelectorAll("span").forEach((span, n) => span.textContent = items[n]);
    }
    draw()</script>)html");
  const auto deletes = [&](std::string_view item) {
    return browses({{"action", "click"}, {"ref", ref_of(page, "button", item)}});
  };
  EXPECT_THAT(turn(deletes("Milk") + deletes("Eggs")), HasSubstr("found again"));
  EXPECT_THAT(evaluate("items.reverse(); draw(); items"), HasSubstr(R"(["Jam","Tea","Bread"])"));
  const std::string now = act("snapshot"), tea = ref_of(now, "button", "Tea"), jam = ref_of(now, "button", "Jam");
  evaluate("items = ['Rice', 'Bread', 'Tea']; draw()");
  EXPECT_THAT(click(tea), HasSubstr("found again"));
  EXPECT_THAT(click(jam), HasSubstr("Nothing was done"));
  EXPECT_TRUE(failed);
  EXPECT_THAT(evaluate("items"), HasSubstr(R"(["Rice","Bread"])"));

  evaluate("tools.innerHTML = '<button onclick=this.remove()>Save</button>'.repeat(2)");
  EXPECT_THAT(click(ref_of(page, "button \"Save\"")),
              AllOf(HasSubstr("may now be any of"), HasSubstr("has not changed")));
  evaluate(
      R"(document.body.insertAdjacentHTML("beforeend", "<div id=veil style='position: fixed; inset: 0'>Cookies?</div>"))");
  EXPECT_THAT(click(ref_of(act("snapshot"), "button", "Rice")), HasSubstr("covered by div#veil \"Cookies?\""));
}

}  // namespace
}  // namespace tenon::test
