// Whole run folders, written by hand.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <sys/stat.h>

#include <freshet/error.hpp>
#include <freshet/verify.hpp>

#include "tests/verify/shorthand.hpp"

namespace freshet::verify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr char const* kEvents =
    R"({"event":"start","directed":true,"directory":"DIR","graph":"graph.txt","stream":["stream.txt"],"window":null,"limit":null,"on_bad_line":"stop","sources":[]}
{"event":"alert","analysis":"near","vertex":"t","reaches":true,"via":"t","initial":true,"position":0}
{"event":"alert","analysis":"near","vertex":"a","reaches":true,"via":"t","initial":true,"position":0}
{"event":"result","analysis":"near","kind":"reach","mode":"track","round":0,"first":0,"last":0,"final":false,"to":["t"]}
{"event":"result","analysis":"degree","kind":"degree","mode":"live","round":0,"first":0,"last":2,"final":false}
{"event":"alert","analysis":"near","vertex":"c","reaches":true,"via":"b","initial":false,"position":3}
{"event":"alert","analysis":"near","vertex":"b","reaches":true,"via":"a","initial":false,"position":3}
{"event":"result","analysis":"near","kind":"reach","mode":"track","round":1,"first":3,"last":3,"final":false,"to":["t"]}
{"event":"alert","analysis":"near","vertex":"c","reaches":false,"via":null,"initial":false,"position":4}
{"event":"result","analysis":"near","kind":"reach","mode":"track","round":2,"first":4,"last":4,"final":true,"to":["t"]}
{"event":"result","analysis":"degree","kind":"degree","mode":"live","round":1,"first":4,"last":4,"final":true}
{"event":"summary","changes":4,"inserted":3,"deleted":1,"expired":0,"repeated":0,"absent":0,"loops":0,"bad_lines":0,"vertices":4,"edges":3}
)";

class RunFolder : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void replace(std::string const& file, std::string const& from, std::string const& to) {
    files.at(file).replace(files.at(file).find(from), from.size(), to);
  }
  void change_event(std::string const& from, std::string const& to) { replace("events.jsonl", from, to); }
  void cut_events_at(std::string const& text) {
    files["events.jsonl"].erase(files["events.jsonl"].find(text));
  }

  Report verify() {
    if (files["events.jsonl"].find("\"DIR\"") != std::string::npos)
      change_event("\"DIR\"", '"' + folder + '"');
    for (auto const& [name, text] : files) std::ofstream(folder + "/" + name) << text;
    return verify_run(folder);
  }

  // For a run in which nothing is wrong.
  std::vector<std::string> gaps() {
    Report const report = verify();
    EXPECT_THAT(report.wrong, IsEmpty());
    std::vector<std::string> lines;
    lines.reserve(report.unchecked.size());
    for (auto const& gap : report.unchecked) lines.push_back(gap.subject + ": " + gap.reason);
    return lines;
  }

  void expect_wrong(std::string const& why) { EXPECT_THAT(verify().wrong, ElementsAre(HasSubstr(why))); }
  void expect_error(std::string const& why) {
    EXPECT_THAT([&] { verify(); }, testing::ThrowsMessage<Error>(HasSubstr(why)));
  }

  std::string folder = testing::TempDir() + "freshet-verify-XXXXXX";
  std::map<std::string, std::string> files{
      {"events.jsonl", kEvents},
      {"graph.txt", "a t\n"},
      {"stream.txt", "b a\nc b\nb c\n- c b\n"},
      {"near.csv", "vertex\nt\na\nb\n"},
      {"degree.0.csv", "vertex,in,out\na,0,1\nt,1,0\nb,1,0\nc,0,1\n"},
      {"degree.csv", "vertex,in,out\r\n\"a\",1,1\r\nt,1,0\r\nb,0,2\r\nc,1,0"}};
};

TEST_F(RunFolder, CountsWhatItChecked) {
  Report const report = verify();
  EXPECT_THAT(report.wrong, IsEmpty());
  EXPECT_THAT((std::vector{report.changes, report.results, report.right, report.amid_changes, report.alerts}),
              ElementsAre(4, 5, 3, 1, 5));
  EXPECT_THAT(report.unchecked, ElementsAre(testing::FieldsAre("near", HasSubstr("--keep-rounds"), 2)));
}

TEST_F(RunFolder, NamesTheWrongRound) {
  files["degree.0.edges.csv"] = "source,target\na,t\n";
  expect_wrong("degree, round 0 (positions 0..2): the in-degree of b should be 0, not 1");
}

TEST_F(RunFolder, ReadsQuotesAndKeepsSpaces) {
  replace("degree.csv", "\"a\"", "\" a,\"\"\n\"");
  replace("degree.0.csv", "\nt,", "\n t,");
  EXPECT_THAT(verify().wrong, ElementsAre(HasSubstr("no vertex  t at"), HasSubstr("no vertex  a,\"\n at")));
}

TEST_F(RunFolder, FindsAListOfVerticesFromTheRunsDirectory) {
  change_event(R"("live","round":1)", R"("copy","vertices":"picked.txt","round":1)");
  files["degree.csv"] = "vertex,in,out\na,1,0\nb,0,1\n";
  expect_error("picked.txt: cannot open: No such file");
  files["picked.txt"] =
      "\xEF\xBB\xBF"
      "a\r\n\r\nb\r\n";
  EXPECT_THAT(verify().wrong, IsEmpty());
}

TEST_F(RunFolder, ChecksTheSummary) {
  change_event(R"("absent":0)", R"("absent":1)");
  expect_wrong("absent should be 0, not 1");
}

TEST_F(RunFolder, NoticesMoreInputThanTheRunCounted) {
  files["stream.txt"] += "x y\n";
  expect_wrong("the inputs hold 5");
  change_event(R"("limit":null)", R"("limit":4)");
  EXPECT_THAT(verify().wrong, IsEmpty());
}

TEST_F(RunFolder, SkipsBadLinesOnlyIfTheRunDid) {
  replace("stream.txt", "c b\n", "c b\nlonely\n");
  expect_error("stream.txt:3: ");
  change_event("stop", "skip");
  expect_wrong("bad_lines should be 1, not 0");
}

TEST_F(RunFolder, ReplaysTheWindow) {
  change_event(R"("window":null)", R"("window":10,"columns":"op,src,dst,time")");
  change_event(R"("deleted":1,"expired":0,"repeated":0,"absent":0)",
               R"("deleted":0,"expired":1,"repeated":0,"absent":1)");
  files["stream.txt"] = "+ b a 5\n+ c b 1\n+ b c 6\n- x y 11\n";
  EXPECT_THAT(verify().wrong, IsEmpty());
}

TEST_F(RunFolder, WantsAFinalResultUnlessTheAnalysisFailed) {
  change_event(R"("result","analysis":"degree","kind":"degree","mode":"live","round":1)",
               R"("ingest","analysis":"degree")");
  expect_wrong("degree: there is no final result at position 4");
  change_event(R"("ingest")", R"("error","message":"out of memory")");
  EXPECT_THAT(gaps(), testing::Contains("degree: it failed: out of memory"));
}

TEST_F(RunFolder, ChecksAStoppedRunAsFarAsItWent) {
  cut_events_at(R"({"event":"alert","analysis":"near","vertex":"c","reaches":false)");
  files["events.jsonl"] +=
      R"({"event":"summary","stopped":true,"changes":3,"inserted":3,"deleted":0,"expired":0,)"
      R"("repeated":0,"absent":0,"loops":0,"vertices":4,"edges":4})";
  EXPECT_THAT(gaps(), ElementsAre(HasSubstr("--keep-rounds")));
}

TEST_F(RunFolder, ChecksAKilledRunAsFarAsItWent) {
  cut_events_at(R"("round":2)");
  EXPECT_THAT(gaps(), ElementsAre("the summary: the run did not finish", HasSubstr("--keep-rounds"),
                                  HasSubstr("a round that did not finish")));
}

TEST_F(RunFolder, ChecksOnlyWhatFollowsTheLastStart) {
  change_event("\"DIR\"", '"' + folder + '"');
  files["events.jsonl"] += files["events.jsonl"];
  EXPECT_EQ(verify().results, 5);
  EXPECT_THAT(gaps(), testing::Contains(HasSubstr("before it resumed")));
}

TEST_F(RunFolder, DoesNotWaitForAPipe) {
  ASSERT_EQ(mkfifo((folder + "/pipe").c_str(), 0600), 0);
  change_event("stream.txt", "pipe");
  EXPECT_THAT(gaps(), testing::Contains("degree: " + folder + "/pipe cannot be read again"));
  change_event("\"pipe\"", "\"-\"");
  EXPECT_THAT(gaps(), testing::Contains("the summary: standard input cannot be read again"));
  EXPECT_EQ(verify().alerts, 2);
}

TEST_F(RunFolder, NamesMissingAndDamagedFiles) {
  EXPECT_THAT([&] { verify_run(folder); },
              testing::ThrowsMessage<Error>(HasSubstr("events.jsonl: No such file")));
  files.erase("near.csv");
  expect_wrong("near.csv: No such file");
  files["near.csv"] = "";
  expect_wrong("near.csv is empty");
  files["near.csv"] = "vertex\n\"t\n";
  expect_wrong("near.csv: row 2 has a stray or open quote");
  change_event("stream.txt", "gone.txt");
  expect_error("gone.txt");
  change_event(R"("first":3)", R"("first":"3")");
  expect_error(R"(events.jsonl:8: "first" cannot be "3")");
  change_event(R"("vertex":"a",)", "");
  expect_error(R"(events.jsonl:3: the event has no "vertex")");
  change_event(R"("vertex":"t")", "\n");
  expect_error("events.jsonl:2: the line is not a JSON object");
}

TEST_F(RunFolder, NoticesAMissingAlert) {
  change_event(R"("alert","analysis":"near","vertex":"c")", R"("ingest")");
  expect_wrong("the alerts of near, round 1 (position 3): in the set that they give, c is not listed");
}

TEST_F(RunFolder, NoticesARepeatedAlert) {
  change_event(R"("reaches":false)", R"("reaches":true)");
  expect_wrong("c was in the set already");
}

TEST_F(RunFolder, FollowsTheStepsOfAlerts) {
  change_event(R"("via":"a")", R"("via":"t")");
  expect_wrong("'t' is not a step from b");
  change_event(R"("via":"t","initial":false)", R"("via":"c","initial":false)");
  expect_wrong("go round in a circle");
}

}  // namespace
}  // namespace freshet::verify
