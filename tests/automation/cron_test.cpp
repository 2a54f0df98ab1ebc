#include "daemon/automation/cron.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "automation.hpp"

namespace tenon::test {
namespace {

using automation::Cron;
namespace cctz = automation::cctz;

std::int64_t utc(int year, int month, int day, int hour = 0, int minute = 0) {
  return cctz::civil_second(year, month, day, hour, minute) - cctz::civil_second(1970, 1, 1);
}

std::vector<std::string> times(const std::string& when, const std::string& zone, std::int64_t after, int count) {
  const Cron cron(when, zone);
  std::vector<std::string> all;
  while (std::ssize(all) < count) all.push_back(cron.shown(after = cron.next(after).value()));
  return all;
}

std::string refusal_of(const std::string& when, const std::string& zone = "UTC") {
  try {
    return "taken, for " + times(when, zone, 0, 1)[0];
  } catch (const BadInput& error) {
    return error.what();
  }
}

TEST(Cron, TakesListsRangesStepsAndNames) {
  const std::int64_t friday = utc(2030, 1, 4, 9, 30);
  EXPECT_THAT(times("30 9 * * Mon-FRIDAY", "UTC", friday, 2),
              ElementsAre("2030-01-07 09:30 UTC", "2030-01-08 09:30 UTC"));
  EXPECT_THAT(times(" 5,40/15\t9-11/2 * * * \r\n", "utc", friday, 3),
              ElementsAre("2030-01-04 09:40 UTC", "2030-01-04 09:55 UTC", "2030-01-04 11:05 UTC"));
  for (const char* sunday : {"0 0 * * 0", "0 0 * * 7", "0 0 * * sun", "@weekly"})
    EXPECT_THAT(times(sunday, "UTC", friday, 1), ElementsAre("2030-01-06 00:00 UTC")) << sunday;
  EXPECT_THAT(times("0 0 * * sat-sun", "UTC", friday, 3),
              ElementsAre("2030-01-05 00:00 UTC", "2030-01-06 00:00 UTC", "2030-01-12 00:00 UTC"));
  EXPECT_THAT(times("0 0 29 feb *", "UTC", utc(2096, 3, 1), 1), ElementsAre("2104-02-29 00:00 UTC"));
}

TEST(Cron, TakesEitherKindOfDayWhenBothAreNamed) {
  EXPECT_THAT(times("0 0 13 * fri", "UTC", utc(2030, 1, 10), 3),
              ElementsAre("2030-01-11 00:00 UTC", "2030-01-13 00:00 UTC", "2030-01-18 00:00 UTC"));
}

TEST(Cron, ASkippedTimeComesWhenTheClocksJump) {
  EXPECT_THAT(times("15,30 2 * * *", "Europe/Berlin", utc(2030, 3, 30, 1, 20), 3),
              ElementsAre("2030-03-30 02:30 CET", "2030-03-31 03:00 CEST", "2030-04-01 02:15 CEST"));
  EXPECT_THAT(times("0 2,3 * * *", "America/New_York", utc(2050, 3, 13), 2),  // Past the zone file's own table.
              ElementsAre("2050-03-13 03:00 EDT", "2050-03-14 02:00 EDT"));
  EXPECT_THAT(times("0 12 * * *", "Pacific/Apia", utc(2011, 12, 29, 23), 2),  // It skipped a whole day.
              ElementsAre(StartsWith("2011-12-31 00:00"), StartsWith("2011-12-31 12:00")));
}

TEST(Cron, ARepeatedTimeComesOnce) {
  EXPECT_THAT(times("30 2 * * *", "Europe/Berlin", utc(2030, 10, 26, 12), 2),
              ElementsAre("2030-10-27 02:30 CEST", "2030-10-28 02:30 CET"));
  EXPECT_THAT(times("30 2 * * *", "Europe/Berlin", utc(2030, 10, 27, 1, 10), 1), ElementsAre("2030-10-28 02:30 CET"));
}

TEST(Cron, NamesWhatIsWrong) {
  EXPECT_THAT(refusal_of("0 0 9 * * *"), HasSubstr("a minute, an hour"));
  EXPECT_THAT(refusal_of("@reboot"), HasSubstr("@hourly"));
  EXPECT_THAT(refusal_of("60 * * * *"), HasSubstr("the minute must be from 0 to 59"));
  EXPECT_THAT(refusal_of("1, * * * *"), HasSubstr("the minute must be"));
  EXPECT_THAT(refusal_of("*/90 * * * *"), HasSubstr("a step of the minute"));
  EXPECT_THAT(refusal_of("0 22-2 * * *"), HasSubstr("backwards"));
  EXPECT_THAT(refusal_of(std::string(991, '0') + " * * * 1-5"), HasSubstr("1,000 bytes"));
  EXPECT_NO_THROW(Cron(std::string(990, '0') + " * * * 1-5", "UTC"));
  EXPECT_THAT(refusal_of("0 0 30 2 *"), HasSubstr("never comes"));
  for (const char* zone : {"Mars/Olympus", "Europe", "", "/etc/localtime", "../zoneinfo/UTC"})
    EXPECT_THAT(refusal_of("@daily", zone), HasSubstr("there is no time zone")) << zone;
}

TEST(Cron, TheUsualZoneIsTheClients) {
  for (const char* value : {"Asia/Tokyo", ":Asia/Tokyo", ":/usr/share/zoneinfo/Asia/Tokyo"})
    EXPECT_EQ(automation::usual_zone({{"TZ", value}}), "Asia/Tokyo");
  EXPECT_THAT(refusal_of("@daily", automation::usual_zone({})), StartsWith("taken"));
}

// The model is a clock that is read once a minute, over a change of its zone's offset.
RC_GTEST_PROP(Cron, AgreesWithWatchingTheClock, ()) {
  const auto name = *rc::gen::element<std::string>("Europe/Berlin", "America/Santiago", "Australia/Lord_Howe",
                                                   "Antarctica/Troll", "America/St_Johns");
  cctz::time_zone zone;
  cctz::time_zone::civil_transition change;
  RC_ASSERT(cctz::load_time_zone(name, &zone));
  const auto moment = [](std::int64_t time) { return cctz::time_point<cctz::seconds>(cctz::seconds(time)); };
  RC_ASSERT(zone.next_transition(moment(utc(2030, 1 + *rc::gen::inRange(0, 12), 1)), &change));
  const std::int64_t middle = zone.lookup(change.to).trans.time_since_epoch().count();

  const int step = *rc::gen::inRange(1, 60), hour = *rc::gen::element(-1, 0, 1, 2, 3, 23);
  const Cron cron(fmt::format("*/{} {} * * *", step, hour < 0 ? "*" : std::to_string(hour)), name);
  const auto fits = [&](cctz::civil_minute time) {
    return time.minute() % step == 0 && (hour < 0 || time.hour() == hour);
  };
  std::int64_t time = middle - 5 * 3'600, next = cron.next(time).value();
  for (cctz::civil_minute latest(zone.lookup(moment(time)).cs); (time += 60) < middle + 5 * 3'600;) {
    const cctz::civil_minute shown(zone.lookup(moment(time)).cs);
    bool is_due = hour < 0 && fits(shown);
    while (hour >= 0 && latest < shown) is_due |= fits(++latest);
    RC_ASSERT(is_due == (time == next));
    if (is_due) next = cron.next(time).value();
    if (time % 1'020 == 0) RC_ASSERT(cron.next(time + 30) == next);
  }
}

}  // namespace
}  // namespace tenon::test
