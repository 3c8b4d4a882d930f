// Answers the requests of the host program and of HTTP clients between two batches: to add or remove an
// analysis, or to wait for its next round.
#pragma once

#include "engine/control/task.hpp"
#include "engine/rounds/added_analyses.hpp"
#include "engine/sources/streams.hpp"

namespace freshet {

class RequestTask final : public Task {
 public:
  // `from_host` has the same requests on every rank.
  RequestTask(Group& group, Analyses& analyses, AddedAnalyses& added, Writer& writer, Streams const& streams,
              Requests& from_host)
      : group_(group),
        analyses_(analyses),
        added_(added),
        writer_(writer),
        streams_(streams),
        from_host_(from_host) {}

  // On rank 0, for any thread.
  [[nodiscard]] Requests& from_clients() { return from_clients_; }

  State poll() override;
  bool run(BatchEnd const& end) override;
  // Local. Answers all that wait or come that it is too late.
  void close() {
    from_host_.close();
    from_clients_.close();
  }

 private:
  void take(Request request, bool is_from_host);
  Request::Answer add(std::string const& text, bool may_read_files);
  void ask_for_alerts(Request request);

  Group& group_;
  Analyses& analyses_;
  AddedAnalyses& added_;
  Writer& writer_;
  Streams const& streams_;
  Requests& from_host_;
  Requests from_clients_;
};

}  // namespace freshet
