// The rows of `features` and of histories, from an analysis's thread until Python takes them. None may be
// dropped, so they wait on the disk.
#pragma once

#include <cstdio>
#include <map>
#include <mutex>

#include <freshet/engine.hpp>

namespace freshet::python {

class KeptRows {
 public:
  void add(std::string const& label, ResultRows rows);
  // Nothing unless that label has given rows, or their titles.
  std::optional<ResultRows> read(std::string const& label, bool takes);
  void forget(std::string const& label);

 private:
  struct Kept {
    ResultRows empty;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
    std::size_t parts = 0;  // in there: the cells of each column in turn
  };

  std::mutex mutex_;
  std::map<std::string, Kept> kept_;
};

}  // namespace freshet::python
