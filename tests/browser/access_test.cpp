#include "daemon/browser/access.hpp"

#include <fstream>

#include <sys/fsuid.h>
#include <sys/socket.h>

#include "browsing.hpp"
#include "daemon/browser/dialling.hpp"
#include "daemon/browser/proxy.hpp"

namespace tenon::test {
namespace {

using Access = Browsing;

TEST_F(Access, TheAgentFindsAnErrorInItsAppFixesItAndConfirmsIt) {
  if (box.tenon({"doctor"}).out.find("bubblewrap") == npos || box.tenon({"doctor"}).out.find("none, so") != npos)
    GTEST_SKIP() << "There is no sandbox here.";
  box.project.write(
      "index.html",
      "<title>Basket</title><button>Add</button><p>Total: <output>0</output><script src=app.js></script>");
  box.project.write("app.js", R"(let total = 0;
document.querySelector("button").onclick = () => {
  document.querySelector("outptu").value = ++total;
};
)");
  // The site has this port outside the sandbox, and must not be reached in its place.
  const std::string url = site.url("/", "localhost"), port = url.substr(17, url.size() - 18);
  turn(calls("bash", {{"command", "python3 -u -m http.server --bind 127.0.0.1 " + port}, {"background", true}}));
  turn(calls("job", {{"id", 1}, {"until", "Serving"}, {"wait", 60}}));
  EXPECT_THAT(turn(calls("tool_search", {{"query", "browser"}})), HasSubstr("navigate{url}"));

  const std::string button = ref_of(open("localhost:" + port), "button");
  const std::string error = click(button);
  ASSERT_THAT(error, AllOf(HasSubstr("TypeError: Cannot set properties of null"), HasSubstr("/app.js:3:")));
  EXPECT_THAT(turn(calls("read", {{"path", "app.js"}})), HasSubstr("3|  document.querySelector(\"outptu\")"));
  turn(calls("edit", {{"path", "app.js"}, {"old_string", "outptu"}, {"new_string", "output"}}));
  const std::string page = act("reload");
  EXPECT_THAT(click(ref_of(page, "button")), AllOf(HasSubstr("Total: 1"), Not(HasSubstr("error"))));
  EXPECT_THAT(act("console"), HasSubstr("No errors"));

  // The way into the sandbox is no way out of it.
  EXPECT_THAT(evaluate("fetch('https://elsewhere.example/').catch(() => 'kept in')"),
              AllOf(HasSubstr("kept in"), HasSubstr("Not loaded without approval"), HasSubstr("elsewhere.example")));
  EXPECT_THAT(site.visits(), IsEmpty());
  EXPECT_THAT(user().received("session/request_permission"), IsEmpty());
}

TEST_F(Access, EachHostIsPutToPolicyHoweverItIsReached) {
  box.shell.env["HTTPS_PROXY"] = site.url("");  // It answers for every name.
  box.configure({{"browser", {{"arguments", json::array{"--ignore-certificate-errors"}}}}});
  allow({"Browser"}, {"WebFetch(domain:denied.example)"});
  site.put("/", {fmt::format(R"html(<a href=/away>Away</a> <a href="https://denied.example/">Denied</a>
    <a href="https://popup.example/" target=_blank>Popup</a> <a href="{}">Home</a>
    <script src="https://cdn.example/lib.js"></script><iframe src="https://denied.example/"></iframe>
    <script>new WebSocket("{}"); new Worker(URL.createObjectURL(new Blob(["fetch('{}')"])))</script>)html",
                             site.url("/private"), site.url("/socket").replace(0, 4, "ws"), site.url("/worker"))});
  site.put("/away", {"", 302, {{"location", "https://other.example/there"}}});
  site.put("/there", {"Arrived"});
  site.put("/lib.js", {"document.title = 'With library'"});

  EXPECT_THAT(open("https://shop.example/", {"reject"}), HasSubstr("Refused"));
  EXPECT_THAT(site.visits(), IsEmpty());
  const std::string page = open("shop.example", {"allow"});
  EXPECT_THAT(page, AllOf(HasSubstr("Not loaded without approval"), HasSubstr("cdn.example")));
  EXPECT_THAT(click(ref_of(page, "link \"Denied\"")), HasSubstr("the deny rule WebFetch(domain:denied.example)"));
  EXPECT_THAT(click(ref_of(page, "link \"Popup\""), {"reject"}), AllOf(HasSubstr("Refused"), Not(HasSubstr("Tab 2"))));
  EXPECT_THAT(click(ref_of(page, "link \"Home\""), {"reject"}), HasSubstr("Refused"));
  EXPECT_THAT(questions.at(0), HasSubstr("127.0.0.1, which is on this machine"));
  EXPECT_THAT(click(ref_of(page, "link \"Away\""), {"reject"}),
              AllOf(HasSubstr("Refused"), HasSubstr("has not changed")));
  EXPECT_THAT(site.visits(), testing::Each(testing::StartsWith("shop.example/")));

  EXPECT_THAT(click(ref_of(page, "link \"Away\""), {"allow"}), HasSubstr("Arrived"));
  EXPECT_THAT(questions.at(0), HasSubstr("other.example"));
  act("allow", {{"values", json::array{"cdn.example"}}}, {"allow"});
  EXPECT_THAT(act("back"), HasSubstr("With library"));

  // A rule for the whole web does not open this machine, and a new rule holds for a page that is open.
  allow({"WebFetch"}, {"WebFetch(domain:shop.example)"});
  EXPECT_THAT(act("snapshot"), AllOf(HasSubstr("the deny rule"), Not(HasSubstr("Away"))));
  EXPECT_THAT(open(site.url("/private"), {"reject"}), HasSubstr("Refused"));
  EXPECT_THAT(site.visits(), Not(Contains(testing::StartsWith("127.0.0.1"))));
}

TEST_F(Access, ToReadASiteIsNotToActOnIt) {
  allow({"WebFetch(domain:127.0.0.1)", "WebFetch(domain:localhost)"});
  site.put("/frame", {"<button onclick='fetch(`/paid`)'>Pay</button>"});
  site.put("/", {fmt::format("<button onclick='fetch(`/deleted`)'>Delete</button><iframe src='{}'></iframe>",
                             site.url("/frame", "localhost"))});
  open(site.url());
  act("wait", {{"text", "Pay"}, {"seconds", 60}});
  const std::string page = act("snapshot"), button = ref_of(page, "button \"Delete\"");
  EXPECT_THAT(click(button, {"reject"}), HasSubstr("Refused"));
  EXPECT_THAT(questions.at(0), AllOf(HasSubstr("run scripts on 127.0.0.1:"), HasSubstr("Allow Browser")));
  EXPECT_THAT(site.visits(), Not(Contains("127.0.0.1/deleted")));
  click(button, {"allow"});
  EXPECT_THAT(evaluate("fetch('/deleted').then(() => 1 + 1)"), HasSubstr("Value: 2"));
  EXPECT_THAT(click(ref_of(page, "button \"Pay\""), {"reject"}), HasSubstr("Refused"));
  EXPECT_THAT(questions.at(0), HasSubstr("on localhost:"));
  EXPECT_THAT(site.visits(), Not(Contains("localhost/paid")));

  user().set("mode", "plan");
  EXPECT_THAT(click(button), HasSubstr("not acted on"));
  user().set("mode", "ask");
  box.project.write("a.html", "<button onclick='this.remove()'>Go</button>");
  open("a.html");
  EXPECT_THAT(click("button", {"reject"}), HasSubstr("Refused"));
  user().set("mode", "auto");
  EXPECT_THAT(click("button"), HasSubstr("The page shows nothing"));
}

TEST_F(Pages, PlanModeOnlyLooksWhateverTheRules) {
  site.put("/order", {"<p>Ordered <input><input type=file><select><option>A</select><button>Again</button>"});
  box.project.write("a.txt", "words");
  show("<form method=post action=/order><button>Order</button></form>");
  ASSERT_THAT(click("button"), HasSubstr("Ordered"));
  user().set("mode", "plan");
  const json::object all{{"ref", "button"}, {"text", "a"}, {"values", json::array{"a.txt"}}, {"accept", true}};
  for (const char* action :
       {"click", "double_click", "type", "select", "press", "upload", "evaluate", "dialog", "reload"})
    EXPECT_THAT(act(action, all), HasSubstr("not acted on")) << action;
  EXPECT_THAT(open("data:text/html,<script>document.title = 1</script>"), HasSubstr("not acted on"));
  EXPECT_EQ(std::ranges::count(site.visits(), "127.0.0.1/order"), 1);
  for (const char* action : {"snapshot", "hover", "scroll", "screenshot", "console", "back", "reload"}) {
    act(action, {{"ref", "button"}});
    EXPECT_FALSE(failed) << action;
  }
}

TEST_F(Access, ANameThatLeadsToThisMachineNeedsTheAddressApproved) {
  std::ifstream hosts("/etc/hosts");
  std::string name;
  for (std::string line, address; name.empty() && std::getline(hosts, line);) {
    std::istringstream(line) >> address >> name;
    if (!address.starts_with("127.") || name.find("localhost") != npos) name.clear();
  }
  if (name.empty()) GTEST_SKIP() << "/etc/hosts has no other name for this machine.";
  box.shell.env["NO_PROXY"] = name;
  allow({"WebFetch"});
  EXPECT_THAT(open(site.url("/", name), {"reject"}), HasSubstr("Refused"));
  EXPECT_THAT(questions.at(0), HasSubstr(", which is on this machine"));

  box.project.write("a.html", fmt::format("<img src='{}'>", site.url("/", name)));
  EXPECT_THAT(open("a.html"), HasSubstr("Not loaded without approval"));
  EXPECT_THAT(site.visits(), IsEmpty());
}

TEST_F(Access, FilesObeyThePathRules) {
  const Scratch elsewhere;
  elsewhere.write("notes.txt", "outside words");
  allow({}, {"Read(private.*)"});
  box.project.write("private.js", "document.title = 'made-up secret'");
  box.project.write("private.txt", "made-up secret");
  box.project.write("my app.js", "document.body.append('Script ran')");
  fs::create_symlink("private.txt", box.project / "link.txt");
  box.project.write("a page.html", R"html(<body><script src="my app.js"></script><script src=private.js></script>
    <iframe src=link.txt></iframe><object data=private.txt></object><input type=file>
    <a href=private.txt>Here</a> <a href=private.txt target=_blank>There</a>)html");

  const std::string page = open("a page.html");
  EXPECT_THAT(page, AllOf(HasSubstr("Script ran"), HasSubstr("private.js failed")));
  EXPECT_THAT(click(ref_of(page, "link \"Here\"")), HasSubstr("the deny rule"));
  EXPECT_THAT(click(ref_of(page, "link \"There\"")), HasSubstr("the deny rule"));
  EXPECT_THAT(evaluate("void open('private.txt')"), HasSubstr("the deny rule"));
  EXPECT_THAT(evaluate(R"(new Promise(done => new Worker(URL.createObjectURL(new Blob([
    `try { importScripts("${new URL("private.js", location)}") } catch (e) { postMessage(e.name) }`])))
    .onmessage = event => done(event.data)))"),
              HasSubstr("NetworkError"));
  EXPECT_THAT(act("upload", {{"ref", "input"}, {"values", json::array{"link.txt"}}}), HasSubstr("the deny rule"));
  EXPECT_THAT(open("file://" + (box.project / "priv%61te.txt").string()), HasSubstr("the deny rule"));
  EXPECT_THAT(open("view-source:file://" + (box.project / "private.txt").string()),
              HasSubstr("no http, https or file"));
  EXPECT_THAT(serialize(model.last_request().body), Not(HasSubstr("made-up secret")));

  EXPECT_THAT(open((elsewhere / "notes.txt").string(), {"allow"}), HasSubstr("outside words"));
  EXPECT_THAT(open("missing.html"), HasSubstr("There is no file"));
}

TEST(BrowserProxy, ServesNoOtherUser) {
  if (::geteuid() != 0) GTEST_SKIP() << "Only root can make a socket as another user.";
  const browser::Proxy proxy(std::make_shared<browser::Access>());
  const auto greeting_as = [&](uid_t user) {
    const int port = std::stoi(proxy.url().substr(proxy.url().rfind(':') + 1));
    ::setfsuid(user);
    const Fd socket = browser::dial("127.0.0.1", port);
    ::setfsuid(0);
    ::send(socket.get(), "\5\1", 3, MSG_NOSIGNAL);
    return browser::receive(socket, 2);
  };
  EXPECT_EQ(greeting_as(0).size(), 2U);
  EXPECT_EQ(greeting_as(65534), "");
}

}  // namespace
}  // namespace tenon::test
