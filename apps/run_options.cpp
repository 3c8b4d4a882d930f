#include "run_options.hpp"

#include <freshet/io.hpp>

namespace freshet {
namespace {

template <class Value, class Field>
constexpr bool kHolds = std::is_same_v<Field, Value> || std::is_same_v<Field, std::optional<Value>>;

// The text that follows an option becomes the value that its field holds.
template <class Value>
void read_value(Option const& option, std::string const& text, Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    value = text;
  } else if constexpr (std::is_same_v<Value, Length>) {
    std::optional<Length> const named = Length::named(text);
    if (!named && text.find_first_of("0123456789") == std::string::npos)
      throw Error(fmt::format("'{}' is neither a length of time, such as 90s or 7d, nor {}", text,
                              option.value.substr(2)));
    value = named ? *named : Length(parse_duration(text));
  } else if constexpr (std::is_same_v<Value, double>) {
    if (option.value == "T" || option.value == "TIME") {
      value = option.value == "T" ? parse_duration(text) : parse_time(text);
    } else if (!CLI::detail::lexical_cast(text, value)) {
      throw Error(fmt::format("'{}' is not a number", text));
    }
  } else if constexpr (std::is_same_v<Value, bool> || std::is_enum_v<Value>) {
    std::vector<std::string> const words = option.words();
    auto const word = std::ranges::find(words, text);
    if (word == words.end()) throw Error(fmt::format("'{}' is not one of {}", text, option.value));
    value = static_cast<Value>(word - words.begin());
  } else {
    auto const count = parse_count(text);  // CLI11 itself would read -1 as a huge count, and 010 as 8
    if (!count) throw Error(fmt::format("'{}' is not a whole number from 0 up", text));
    value = static_cast<Value>(std::min<std::uint64_t>(*count, std::numeric_limits<Value>::max()));
  }
}

template <class Value>
void read_value(Option const& option, std::string const& text, std::optional<Value>& field) {
  read_value(option, text, field.emplace());
}

}  // namespace

template <class Field>
CLI::Option* add_option(CLI::App& app, Option const& option, Field& field) {
  std::string const name = fmt::format("--{}", option.name);
  std::string const help(option.help);
  if constexpr (kHolds<bool, Field>) {
    auto const add_flag = [&](std::string_view flag, bool value, std::string_view its_help) {
      auto const set = [&field, value] { field = value; };
      return app.add_flag_callback(fmt::format("--{}", flag), set, std::string(its_help));
    };
    if (option.value.empty()) {
      CLI::Option* const flag = add_flag(option.name, true, help);
      if (!option.opposite.empty()) add_flag(option.opposite, false, option.opposite_help)->excludes(flag);
      return flag;
    }
  }
  if constexpr (std::is_same_v<Field, std::vector<std::string>>) {
    // Only sources and analyses come several after one option, as a shell's pattern gives them.
    bool const takes_several =
        option.group == Option::Group::sources || option.group == Option::Group::analyses;
    return app.add_option(option.name == "analyze" ? "-a," + name : name, field, help)
        ->type_name(std::string(option.value))
        ->allow_extra_args(takes_several);
  } else {
    auto const read = [option, name, &field](std::string const& text) {
      try {
        read_value(option, text, field);
      } catch (Error const& error) {
        throw UsageError(fmt::format("{}: {}", name, error.what()));
      }
    };
    return app.add_option_function<std::string>(name, read, help)->type_name(std::string(option.value));
  }
}

template CLI::Option* add_option(CLI::App&, Option const&, std::uint64_t&);
template CLI::Option* add_option(CLI::App&, Option const&, double&);

std::string describe(CLI::ParseError const& error) {
  std::string message = error.what();
  for (std::size_t at = 0; (at = message.find("://", at)) != std::string::npos;) {
    at += 3;
    message.replace(at, message.find(' ', at) - at, "...");
  }
  return message;
}

void add_run_options(CLI::App& app, RunOptions& options, bool (*is_wanted)(Option const&)) {
  static constexpr std::array kHeadings{"Input", "Input", "Ingest", "Analyses", "Output", "Long runs"};
  for_each_option([&](auto field, Option const& option) {
    if (is_wanted != nullptr && !is_wanted(option)) return;
    add_option(app, option, options.*field)->group(kHeadings.at(static_cast<std::size_t>(option.group)));
  });
  if (is_wanted == nullptr) app.get_option("--checkpoint-every")->needs("--checkpoint");
}

}  // namespace freshet
