// Questions that take all ranks to answer. Each rank has a thread for them, with a group of its own.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "engine/http/reply.hpp"
#include "engine/rounds/analysis_thread.hpp"
#include "kernels/paths/live_distance.hpp"

namespace freshet {

struct Question {
  enum class Kind { none, top, vertex, reach, close };
  struct Head {
    Kind kind = Kind::none;
    std::size_t analysis = 0;  // among the run's
    std::uint64_t count = 0;
  };

  Head head;
  std::string vertex;
  std::string target;
};

class Queries {
 public:
  Queries(Group group, Store const& store, Control& control);

  // Every rank calls both. The analyses must last until close() has returned.
  void start(std::deque<AnalysisThread>& analyses);
  void close();

  // From any thread of rank 0. The reply comes when it is the question's turn.
  void ask(Question question, Respond respond);

 private:
  struct Pending {
    Question question;
    Respond respond;
  };

  void serve();
  Pending wait_for_question(double seconds);
  HttpReply answer(Question const& question);
  HttpReply reach(Question const& question);
  std::shared_ptr<LatestResult::Rows const> latest_result(AnalysisThread& analysis);
  nlohmann::ordered_json spell(Table const& table);

  Group group_;
  Store const& store_;
  Control& control_;
  AnalysisSlot& slot_;
  std::deque<AnalysisThread>* analyses_ = nullptr;
  std::atomic<bool> closing_ = false;
  LiveDistance search_;
  Doorbell bell_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
  bool open_ = false;
  std::thread thread_;
};

}  // namespace freshet
