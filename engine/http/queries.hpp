// Questions that take all ranks to answer. Each rank has a thread for them, with a group of its own.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "engine/http/reply.hpp"
#include "engine/rounds/directory.hpp"
#include "kernels/paths/live_distance.hpp"
#include "partition/generations.hpp"

namespace freshet {

struct Question {
  enum class Kind { none, top, vertex, edges, reach, close };
  struct Head {
    Kind kind = Kind::none;
    std::uint64_t count = 0;
    bool wants_values = false;  // of a path's edges
  };

  Head head;
  std::string label;
  std::string vertex;
  std::string target;
};

class Queries {
 public:
  Queries(Group group, Generations const& stores, Directory const& analyses, Control const& control);

  // Every rank calls both.
  void start();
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
  HttpReply edges_of(std::string const& vertex);
  LiveDistance& live_graph();
  std::shared_ptr<LatestResult::Rows const> latest_result(LatestResult& analysis);
  std::optional<VertexId> locate(Store const& store, std::string const& name);
  nlohmann::ordered_json spell(NameTable const& names, Table const& table);

  Group group_;
  Generations const& stores_;
  Directory const& analyses_;
  Control const& control_;
  std::atomic<bool> closing_ = false;
  std::shared_ptr<Store const> searched_;
  std::optional<LiveDistance> search_;  // of that store
  Doorbell bell_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
  bool open_ = false;
  std::thread thread_;
};

}  // namespace freshet
