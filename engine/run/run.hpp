// One rank's part of a run: its store, its threads, and the order in which they start and end.
#pragma once

#include <freshet/engine.hpp>

#include "engine/http/service.hpp"
#include "engine/ingest/ingest.hpp"
#include "engine/ingest/loader.hpp"
#include "engine/output/destinations.hpp"

namespace freshet {

class Run {
 public:
  // Checks the options, and opens the sources.
  Run(Group& group, RunOptions const& options, Host const& host, Inbox& inbox, Requests& from_host);

  // The calling thread becomes the rank's writer.
  Summary go();
  // Local, from any thread.
  void cancel(std::string const& reason) { control_.cancel(reason); }

 private:
  Summary run();
  void tell_of_failure(std::string const& message);
  void open_spool();
  void announce();
  void open_output();
  [[nodiscard]] AlertKeeper* keeper() { return keeper_ ? &*keeper_ : nullptr; }
  void notify(std::vector<std::string> const& notices);
  std::vector<Publisher::Subscriber> subscribers();
  Costs stream(Ingest& ingest, Arrivals const& arrivals);
  void check_end() const;
  void fail_if_cancelled();
  Summary summarise(Ingest const& ingest, Costs const& costs);

  // In the order in which faults should come to light.
  Group& group_;
  std::optional<Manifest> checkpoint_;  // that it goes on from
  RunOptions options_;
  Host const& host_;
  Control control_;
  Analyses analyses_;
  std::optional<AlertKeeper> keeper_;  // on rank 0, with --checkpoint or --alerts
  AddedAnalyses added_{group_, options_, analyses_, control_, keeper_};
  RunOptions ingest_options_;  // with what the analyses imply
  Inputs inputs_;
  Generations stores_;
  std::optional<OutputFolder> folder_;
  std::optional<RejectedLines> rejected_;
  RequestTask requests_;  // it outlasts the server, which hands it requests
  std::optional<HttpService> http_;
  Publisher publisher_;
  Writer writer_;
  Streams streams_;
  std::unique_ptr<Checkpoints> checkpoints_;
  std::optional<Destinations> destinations_;  // with the keeper
  IngestContext context_{group_,   ingest_options_, control_,  publisher_,
                         streams_, writer_,         analyses_, checkpoints_.get()};
  WeightWatch weights_{context_};
  Reclaimer reclaimer_{context_, stores_};
  Loader loader_{context_, weights_, reclaimer_};
  bool is_under_way_ = false;  // between its `start` and `summary` events
};

}  // namespace freshet
