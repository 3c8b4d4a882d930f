#include <random>

#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/formats/plain_lines.hpp"
#include "tests/io/reading.hpp"

namespace freshet::reading {

TEST(EdgeList, ReadsSignsCommentsAndBlanks) {
  Outcome const got = read_text("# c\n1 2\n\n% d\n+ 2\t3\n  - 1 , 2 \n007 7\nZoë 18446744073709551615");
  EXPECT_EQ(got.changes, "1>2;2>3;-1>2;007>7;Zoë>18446744073709551615;");
  EXPECT_EQ(got.lines, 8);
  EXPECT_THAT(got.notices, IsEmpty());
}

TEST(EdgeList, ReadsEveryLineEnd) {
  for (std::string const end : {"\n", "\r\n", "\r"}) {
    EXPECT_EQ(read_text(fmt::format("ann bob{0}{0}bob cy{0}oops{0}cy ann{0}{0}", end)).changes,
              "ann>bob;bob>cy;!4;cy>ann;");
  }
}

TEST(EdgeList, MayBeEmpty) {
  for (std::string const text : {"", "\n", "# nothing\n"}) {
    Outcome const got = read_text(text);
    EXPECT_EQ(got.changes + got.faults, "");
  }
}

TEST(EdgeList, ColumnsGiveRoles) {
  EXPECT_EQ(read_text("1 5 6\n0 5 6\nADD a b\nd a b\n-1 7 8\nx 1 2\n", {.columns = "op,src,dst"}).changes,
            "5>6;-5>6;a>b;-a>b;-7>8;!6;");
  std::string const text = "x 1 2 1 60\n+ x 3 4 -2.5 2024-03-01 00:00:01\n- x 1 2\n";
  EXPECT_EQ(read_text(text, {.columns = "_,dst,src,weight,time", .wants_times = true}).changes,
            "2>1@60;4>3=-2.5@1709251201;-2>1;");
  EXPECT_EQ(read_text("1 2 never\n", {.columns = "src,dst,time"}).changes, "1>2;");
}

TEST(EdgeList, RefusesWrongOptions) {
  for (char const* columns : {"src", "src,dst,src", "from,to", "src=a,colour=b"}) {
    EXPECT_THAT(read_text("1 2\n", {.columns = columns}).faults, HasSubstr("usage: --columns"));
  }
  EXPECT_THAT(read_text("1 2\n", {.format = "xls"}).faults, HasSubstr("usage: --format"));
  EXPECT_THAT(read_source({.location = "/no/such/file"}).faults, HasSubstr("/no/such/file: cannot open"));
}

TEST(EdgeList, SaysWhatItIgnoresOrLacks) {
  Outcome const further = read_text(repeated("5 6 7\n", 50));
  EXPECT_EQ(further.changes, repeated("5>6;", 50));
  EXPECT_THAT(further.notices, ElementsAre(HasSubstr("further column")));
  EXPECT_THAT(read_text("5 6 2\n6 7\n", {.columns = "src,dst,weight"}).notices,
              ElementsAre(HasSubstr("no weight")));
  EXPECT_THAT(read_text("5 6\n", {.wants_times = true}).notices,
              ElementsAre(HasSubstr("no column holds times")));
}

TEST(EdgeList, BadLinesNameTheirCause) {
  std::pair<std::string, char const*> const cases[] = {
      {"- 1", "2 of the 3 fields"},
      {"Zo\xeb 1", "not UTF-8"},
      {std::string("a\0b 1", 5), "control character"},
      {"1 2 inf", "not a finite number"},
      {"1 2 1e999", "not a finite number"},
      {std::string(kLongestName + 1, 'n') + " 1", "longer than 4096"},
      {std::string(3 * kLongestLine, '7'), "line is longer than"}};
  for (auto const& [line, cause] : cases) {
    Outcome const got = read_text("1 2\n" + line + "\n3 4\n", {.columns = "src,dst,weight"});
    EXPECT_EQ(got.changes, "1>2;!2;3>4;");
    EXPECT_THAT(got.faults, HasSubstr(cause));
  }
}

TEST(EdgeList, RefusesWhatIsUnclear) {
  EXPECT_THAT(read_text("1 5 6\n0 5 6\n").faults, HasSubstr("--columns op,src,dst"));
  EXPECT_THAT(read_text("u v\n1 2\n").faults, HasSubstr("line 1: it is unclear whether 'u v' is an edge"));
  EXPECT_THAT(read_text("who,whom,since\nann,bob,2020\n").faults, HasSubstr("unclear"));
  EXPECT_THAT(read_text("a b\nsource target\n").faults, HasSubstr("line 2"));
  EXPECT_THAT(read_text("src,source,dst\n1,2,3\n").faults, HasSubstr("src=NAME"));
  EXPECT_THAT(read_text("{\"a\": 1}\n").faults, HasSubstr("JSON"));
  EXPECT_EQ(read_text("u v\n1 2\n", {.format = "edges"}).changes, "u>v;1>2;");
  EXPECT_EQ(read_text("u v\n1 2\n", {.columns = "src=v,dst=u"}).changes, "2>1;");
  EXPECT_EQ(read_text("u v w\n1 2 3\n", {.columns = "src,dst,weight"}).changes, "1>2=3;");
}

// A space at the end of each line keeps the same text off the fast path.
TEST(EdgeList, FastPathAgreesWithTheGeneralOne) {
  std::mt19937_64 random(1);
  auto const pick = [&](std::initializer_list<char const*> some) {
    return some.begin()[random() % some.size()];
  };
  auto const number = [&](std::size_t digits) {
    return pick({"", "", "", "", "", "", "", "0"}) +
           std::to_string(random()).substr(0, 1 + random() % digits);
  };
  auto const name = [&] {
    if (random() % 2 == 0) return number(20) + pick({"", "", "", "", "", "", "x", "é", ":", "/"});
    return fmt::format("{}.{}.{}.{}{}", random() % 270, number(2), random() % 270, number(4),
                       pick({"", "", "", ".1"}));
  };
  std::string plain;
  std::string padded;
  for (int count = 0; count < 10000; ++count) {
    std::string line = pick({"", "+ ", "- ", "-", "+\t"}) + name() + pick({" ", " ", "\t", ","}) + name();
    if (random() % 2 == 0) line += " " + number(19);
    std::string const end = pick({"\n", "\r\n", "\r"});
    (plain += line) += end;
    ((padded += line) += ' ') += end;
  }
  for (char const* columns : {"src,dst", "op,src,dst", "src,dst,weight", "src,dst,time", "src,dst,_"}) {
    SourceSpec const spec{.format = "edges", .columns = columns, .wants_times = true};
    EXPECT_TRUE(read_text(plain, spec).changes == read_text(padded, spec).changes) << columns;
  }
}

TEST(Csv, FastPathAgreesWithTheGeneralOne) {
  std::mt19937_64 random(2);
  auto const pick = [&](std::initializer_list<char const*> some) -> std::string {
    return some.begin()[random() % some.size()];
  };
  auto const digits = [&](std::size_t most) {
    return std::to_string(random()).substr(1, 1 + random() % most);
  };
  auto const number = [&] { return digits(12) + (random() % 2 == 0 ? "" : '.' + digits(9)); };
  auto const odd = [&] {
    return pick({"",    "-",   "+",          "NA",    "null", "1.0",       "1e+5",  "#a", "%",
                 "a b", "a,b", "a;b",        "\"a\"", "é",    "a\x7f",     "a\x01", "(a", "1.",
                 ".5",  "-1",  "2024-03-01", "12:30", "src",  "1.2.3.4.5", "007"});
  };
  auto const time = [&] {
    if (random() % 2 == 0) return number();
    return pick({"2024-03-01", "2024/03/02"}) + pick({"", "T12:30:00", " 12:30:01.5", "T12:61:00"}) +
           pick({"", "", "Z", " +0100", " CET"});
  };
  auto const name = [&] {
    return pick({"", "10.0.0.", "host-", "N", "fe80::"}) + digits(3) + pick({"", "", ".example.org"});
  };
  for (std::string const between : {",", "\t", ";", "|", " "}) {
    std::string const header = fmt::format("time{0}dst{0}note{0}op{0}src{0}weight", between);
    std::string plain = header + '\n' + repeated(fmt::format("1{0}a{0}b{0}+{0}c{0}1\n", between), 4100);
    std::string padded = plain;
    for (int count = 0; count < 4000; ++count) {
      std::vector fields{time(), name(), name(), pick({"+", "-"}), name(), number()};
      if (random() % 3 == 0) fields[random() % 6] = odd();
      if (random() % 50 == 0) fields.resize(random() % 8, "x");
      std::string const line = fmt::format("{}", fmt::join(fields, between));
      std::string const end = pick({"\n", "\r\n"});
      (plain += line) += end;
      ((padded += line) += ' ') += end;
    }
    for (bool const wants_times : {false, true}) {
      SourceSpec const spec{.wants_times = wants_times};
      Outcome const fast = read_text(plain, spec);
      Outcome const general = read_text(padded, spec);
      EXPECT_GT(fast.records, 8000);
      EXPECT_TRUE(fast.changes == general.changes) << between;
      EXPECT_EQ(fast.notices.size(), general.notices.size());
    }
  }
  EXPECT_EQ(read_text(repeated("src,dst\nann,bob\n", 20)).changes, repeated("ann>bob;", 20));
}

TEST(Csv, FastPathTakesPlainRows) {
  using enum PlainColumns::Role;
  std::string const text = "1700000000.25,,host-1.example,10.0.0.1\r\n7,x,12,b\n" + std::string(80, '#');
  std::string_view rest = text;
  ChangeBlock block;
  take_plain_rows(rest, {.separator = ',', .roles = {time, skipped, target, source}}, block);
  EXPECT_THAT(block.times, ElementsAre(1700000000.25, 7));
  EXPECT_EQ(rest.size(), 80);
}

TEST(EdgeList, FastPathTakesPlainLines) {
  std::string const text =
      "0 1234567890123456\n+ 10.0.0.255\t1.22.199.0\r\n- 12345678,9\n" + std::string(64, '#');
  std::string_view rest = text;
  ChangeBlock block;
  take_plain_lines(rest, {}, block);
  EXPECT_EQ(block.changes.size(), 3);
  EXPECT_EQ(rest.size(), 64);
}

TEST(Csv, ReadsTheSameTableHoweverItIsSaved) {
  for (char const* text : {"source,target,weight\nNew York,b,2.5\nb,c,1\n",
                           "\ufeffSource;Target;Weight\r\nNew York;b;2,5\r\n;;\r\nb;c;1\r\n",
                           "Flights,,\n\nWEIGHT, To , From\n2.5, b, New York\nWEIGHT, To , From\n1,c,b\n",
                           "\"\",\"src\",\"dst\",\"weight\"\n\"0\",\"New York\",\"b\",\"2.5\"\n1,b,c,1",
                           "source_id\tnote\ttarget_id\tweight\nNew York\t\tb\t2.5\nb\tx, y\tc\t1\n"}) {
    EXPECT_EQ(read_text(text).changes, "New York>b=2.5;b>c;") << text;
  }
}

TEST(Csv, APointAmongDecimalCommasSeparatesThousands) {
  EXPECT_EQ(read_text("src;dst;weight\na;b;1.200\nb;c;0,5\nc;d;0,5\nd;e;1.2\n").changes,
            "a>b=1200;b>c=0.5;c>d=0.5;!5;");
  EXPECT_THAT(read_text("src;dst;weight\na;b;1.200\n").faults, HasSubstr("--decimal-mark"));
}

TEST(Csv, NeedsNoHeader) {
  EXPECT_EQ(read_file("a.csv", "New York,b\n+,b,c\n").changes, "New York>b;b>c;");
  EXPECT_EQ(read_text("1;2\n2;3\n").changes, "1>2;2>3;");
  Outcome const tabs = read_text("New York\tb\nb\tc\n");
  EXPECT_EQ(tabs.changes, "New York>b;b>c;");
  EXPECT_THAT(tabs.notices, ElementsAre(HasSubstr("split at tabs")));
  EXPECT_THAT(read_file("a.csv", "who,whom\nann,bob\n").notices, ElementsAre(HasSubstr("if it is a header")));
}

TEST(Csv, QuotesHoldAnyText) {
  Outcome const got = read_text("from,to\n\"a,\"\"b\"\"\",\"two\n\n# lines\"\n\" c\",d\"e\n,x\n\"open,1\n");
  EXPECT_EQ(got.changes, "a,\"b\">two\n\n# lines;c>d\"e;!6;!fatal;");
  EXPECT_FALSE(got.traits.divisible);
}

TEST(Csv, ColumnsByName) {
  std::string const text = "When,A,B,Weight\n1970/01/01 00:01:00.5,1,2,3\n";
  EXPECT_EQ(read_text(text, {.columns = "src=B,dst=a,time=When", .wants_times = true}).changes,
            "2>1=3@60.5;");
  EXPECT_THAT(read_text(text, {.columns = "src=B,dst=C"}).faults, HasSubstr("is not a header with"));
}

TEST(Zeek, FieldsNameTheColumns) {
  std::string const text =
      "#separator \\x09\n#fields\tts\tuid\tid.orig_h\tid.resp_h\n#types\ttime\n"
      "1.5\t\"C\t10.0.0.1\tfe80::1\n2\tD\t-\t10.0.0.2\n#close\n#fields\tts\n";
  EXPECT_EQ(read_text(text, {.wants_times = true}).changes, "10.0.0.1>fe80::1@1.5;!5;!fatal;");
}

TEST(Konect, ReadsWeightsTimesAndDeletions) {
  Outcome const got = read_text("% asym signed\n% 2 3 3\n1 2 -1 10\n2 3 4 20\n", {.wants_times = true});
  EXPECT_EQ(got.changes, "1>2=-1@10;2>3=4@20;");
  EXPECT_EQ(got.traits.directed, true);
  EXPECT_EQ(read_text("% sym dynamic\n1 2 +1 5\n1 2 -1 6\n").changes, "1>2@5;-1>2@6;");
  EXPECT_EQ(read_text("% sym unweighted\n1 2\n", as_graph(true)).changes, "1>2;2>1;");
  EXPECT_THAT(read_text("% sym unweighted\n% 3 2 2\n1 2\n").faults,
              HasSubstr("declares 3 edges, but the file has 1"));
  EXPECT_THAT(read_text("% bip unweighted\n1 1\n").faults, HasSubstr("bipartite"));
}

TEST(Times, DatesHaveTheYearFirst) {
  for (char const* text : {"1709296200", "1.7092962e9", "2024-03-01T12:30:00Z", "2024-03-01 12:30",
                           "2024/3/1 12:30:00.000", "2024-03-01T14:30:00+02:00", "2024-03-01 07:00:00 -0530",
                           "20240301T123000Z", "2024-03-01 12:30:00 UTC", "2024-03-01 12:30:00 PM"}) {
    EXPECT_EQ(parse_time(text), 1709296200) << text;
  }
  EXPECT_EQ(parse_time("1969-12-31"), -86400);
  for (char const* text :
       {"01/02/2024", "01/02/03", "2023-02-29", "2024-03-01 25:00", "2024-03-01 12:30 CET", "12:30", "nan"}) {
    EXPECT_THROW(parse_time(text), Error) << text;
  }
}

TEST(Times, AJumpIsABadLineAndLeavesTheClock) {
  SourceSpec spec{.columns = "src,dst,time", .wants_times = true, .max_time_jump = 10};
  std::string const text = "1 2 100\n1 3 999\n1 4 50\n1 5 110\n1 6 999\n";
  Outcome const got = read_text(text, spec);
  EXPECT_EQ(got.changes, "1>2@100;!2;1>4@50;1>5@110;!5;");
  EXPECT_FALSE(got.traits.divisible);
  spec.clock = 45;
  EXPECT_EQ(read_text(text, spec).changes, "!1;!2;1>4@50;!4;!5;");
}

}  // namespace freshet::reading
