#include "engine/http/queries.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "comm/ask_names.hpp"
#include "engine/output/tables.hpp"
#include "engine/rounds/latest_store.hpp"

namespace freshet {
namespace {

using Json = nlohmann::ordered_json;

// Waiting in MPI costs CPU time, so the ranks nap between looks at rank 0's questions, ever longer.
constexpr double kShortestNap = 1e-3;
constexpr double kLongestNap = 0.05;
// How long a question waits for an analysis to leave its latest result, before an older one will do.
constexpr double kWaitForLatest = 1;
constexpr double kMostWait = 10;

HttpReply not_running() {
  return HttpReply::error(HttpReply::kUnavailable, "the run is loading its graph, or has ended");
}

}  // namespace

Queries::Queries(Group group, Generations const& stores, Directory const& analyses, Control const& control)
    : group_(std::move(group)), stores_(stores), analyses_(analyses), control_(control) {}

void Queries::start() {
  thread_ = std::thread([this] {
    if (control_.wait_for_start()) serve();
  });
  std::lock_guard const lock(mutex_);
  open_ = true;
}

void Queries::close() {
  closing_ = true;
  bell_.ring();
  if (thread_.joinable()) thread_.join();
  std::lock_guard const lock(mutex_);
  open_ = false;
  for (Pending& pending : pending_) pending.respond(not_running());
  pending_.clear();
}

void Queries::ask(Question question, Respond respond) {
  std::lock_guard const lock(mutex_);
  if (!open_) return respond(not_running());
  pending_.push_back({std::move(question), std::move(respond)});
  bell_.ring();
}

void Queries::serve() {
  for (double nap = kShortestNap;; nap = std::min(2 * nap, kLongestNap)) {
    if (searched_ && searched_->generation < stores_.latest_number()) search_.reset(), searched_.reset();
    Pending pending = wait_for_question(nap);
    Question& question = pending.question;
    question.head = group_.from_root(question.head);
    if (question.head.kind == Question::Kind::close) return;
    if (question.head.kind == Question::Kind::none) continue;
    HttpReply reply;
    try {
      group_.together([&] {
        question.label = group_.broadcast(question.label);
        question.vertex = group_.broadcast(question.vertex);
        question.target = group_.broadcast(question.target);
        reply = answer(question);
      });
    } catch (SharedFailure const& failure) {
      reply = HttpReply::error(HttpReply::kUnavailable, failure.what());
    }
    if (group_.is_root()) pending.respond(std::move(reply));
    nap = kShortestNap / 2;
  }
}

Queries::Pending Queries::wait_for_question(double seconds) {
  Pending next;
  auto const has_come = [&] {
    std::lock_guard const lock(mutex_);
    if (closing_) {
      next.question.head.kind = Question::Kind::close;
    } else if (!pending_.empty()) {
      next = std::move(pending_.front());
      pending_.pop_front();
    }
    return next.question.head.kind != Question::Kind::none;
  };
  bell_.wait(has_come, seconds);
  return next;
}

HttpReply Queries::answer(Question const& question) {
  if (question.head.kind == Question::Kind::reach) return reach(question);
  if (question.head.kind == Question::Kind::edges) return edges_of(question.vertex);
  Directory::Entry const analysis = analyses_.find(question.label);
  auto const serials = group_.sum(Spread<std::uint64_t>::of(analysis.serial));
  if (serials.most == 0)
    return HttpReply::error(HttpReply::kNotFound, analyses_.describe_unknown(question.label));
  auto const result = serials.least == serials.most ? latest_result(*analysis.latest) : nullptr;
  if (!result)
    return HttpReply::error(HttpReply::kUnavailable, fmt::format("{} has no result yet", question.label));
  Json json{{"analysis", question.label},
            {"round", result->round},
            {"first", number(result->first)},
            {"last", number(result->last)}};
  if (question.head.kind == Question::Kind::top) {
    json["rows"] = result->rows;
    json["top"] = spell(result->store->names, highest_rows(group_, result->table, question.head.count));
    return HttpReply::json(json);
  }
  auto const vertex = locate(*result->store, question.vertex);
  Json const rows = spell(result->store->names, row_of(group_, result->table, vertex, question.vertex));
  std::string const lack = vertex ? "this result has no row for " : "there is no such vertex: ";
  json.update(rows.empty() ? Json{{"error", lack + question.vertex}} : rows[0]);
  return HttpReply::json(json, rows.empty() ? HttpReply::kNotFound : HttpReply::kOk);
}

LiveDistance& Queries::live_graph() {
  if (auto latest = latest_store(group_, stores_, closing_); latest != searched_) {
    search_.reset();
    searched_ = std::move(latest);
    search_.emplace(*searched_, group_, closing_);
  }
  return search_.value();
}

HttpReply Queries::reach(Question const& question) {
  auto const [path, edges, has_weights, first, last] =
      live_graph().shortest_path(question.vertex, question.target, question.head.wants_values);
  std::vector<std::string> const names = ask_names(group_, searched_->names, path);
  Json json{{"from", question.vertex},
            {"to", question.target},
            {"first", number(first)},
            {"last", number(last)},
            {"reaches", !path.empty()},
            {"distance", path.empty() ? Json() : Json(path.size() - 1)},
            {"path", path.empty() ? Json() : Json(names)}};
  for (std::optional<EdgeValues> const& edge : edges) {
    json["times"].push_back(edge && edge->time != kNoTime ? Json(edge->time) : Json());
    if (has_weights) json["weights"].push_back(edge ? Json(edge->weight) : Json());
  }
  return HttpReply::json(json);
}

HttpReply Queries::edges_of(std::string const& vertex) {
  auto const [exists, in, out, first, last] = live_graph().degrees(vertex);
  Json json{{"vertex", vertex}, {"first", number(first)}, {"last", number(last)}, {"exists", exists}};
  json.update(searched_->options.directed ? Json{{"in", in}, {"out", out}} : Json{{"degree", out}});
  return HttpReply::json(json);
}

// The ranks keep their results at slightly different moments, so it looks until all have the same round.
std::shared_ptr<LatestResult::Rows const> Queries::latest_result(LatestResult& analysis) {
  std::uint64_t const wanted = group_.max(analysis.rounds.load());
  bool asked = false;
  for (Stopwatch const watch;; bell_.wait([] { return false; }, kShortestNap)) {
    auto result = analysis.get();
    auto const listed = group_.sum(Spread<std::uint64_t>::of(result ? result->round + 1 : 0));
    bool const will_do = listed.least >= wanted || group_.any(watch.seconds() > kWaitForLatest);
    if (will_do && listed.least == listed.most) return result;
    if (group_.any(watch.seconds() > kMostWait)) return nullptr;  // it ended between two ranks' listings
    if (group_.any(closing_)) throw Error("the run has ended");
    if (!std::exchange(asked, true)) analysis.ask();
  }
}

std::optional<VertexId> Queries::locate(Store const& store, std::string const& name) {
  std::vector<VertexId> found;
  {
    Epochs::Pin const pin(store.epochs);
    Name const wanted = Name::of(name);
    if (auto const v = store.names.find(wanted, wanted.hash()); v && !v->is_ghost())
      found.push_back({v->owned(), group_.rank()});
  }
  found = group_.gather_everywhere(found);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

// Rank 0's rows, as objects.
Json Queries::spell(NameTable const& names, Table const& table) {
  Json rows = Json::array();
  for (Column const& column : table) {
    auto const fill = [&](auto const& cells) {
      for (std::size_t row = 0; row < cells.size(); ++row) rows[row][column.title] = cells[row];
    };
    auto const fill_any = [&]<class Cell>(std::vector<Cell> const& cells) {
      if constexpr (std::is_same_v<Cell, VertexId>) {
        fill(ask_names(group_, names, cells));
      } else {
        fill(cells);
      }
    };
    std::visit(fill_any, column.cells);
  }
  return rows;
}

}  // namespace freshet
