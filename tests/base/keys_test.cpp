#include <gmock/gmock.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

namespace freshet {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Keys, ReadsEachKindOfValue) {
  Keys keys("job", R"(a=0.5,n=010,t=15m,on=true,name="Doe, ""J""",url=a=b:c)");
  EXPECT_EQ(keys.number("a"), 0.5);
  EXPECT_EQ(keys.count("n"), 10U);
  EXPECT_EQ(keys.duration("t"), 900);
  EXPECT_EQ(keys.flag("on"), true);
  EXPECT_EQ(keys.text("name"), R"(Doe, "J")");
  EXPECT_EQ(keys.text("url"), "a=b:c");
  EXPECT_EQ(keys.text("absent"), std::nullopt);
  EXPECT_NO_THROW(keys.finish());
}

TEST(Keys, NamesWhatIsWrong) {
  auto const reading = [](char const* list) {
    return [list] {
      Keys keys("job", list);
      keys.number("a");
      keys.count("n");
      keys.finish();
    };
  };
  EXPECT_THAT(reading("a"), ThrowsMessage<UsageError>(HasSubstr("job: 'a' is not key=value")));
  EXPECT_THAT(reading("a="), ThrowsMessage<UsageError>(HasSubstr("a has no value")));
  EXPECT_THAT(reading("a=1,a=2"), ThrowsMessage<UsageError>(HasSubstr("given twice")));
  EXPECT_THAT(reading("a=nan"), ThrowsMessage<UsageError>(HasSubstr("not a number")));
  EXPECT_THAT(reading("n=-1"), ThrowsMessage<UsageError>(HasSubstr("not a whole number")));
  EXPECT_THAT(reading("a=\"1"), ThrowsMessage<UsageError>(HasSubstr("no closing quote")));
  EXPECT_THAT(reading("b=1"), ThrowsMessage<UsageError>(HasSubstr("no key 'b'; the keys are a, n")));
}

TEST(Durations, HaveUnits) {
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_DOUBLE_EQ(parse_duration("50ms"), 0.05);
  EXPECT_EQ(parse_duration("1.5h"), 5400);
  EXPECT_EQ(parse_duration("7d"), 604800);
  for (char const* wrong : {"", "s", "-1s", "1 s", "1w", "inf"})
    EXPECT_THROW(parse_duration(wrong), UsageError) << wrong;
}

}  // namespace
}  // namespace freshet
