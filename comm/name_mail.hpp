// Names between ranks: each packed in a word, with the texts beside them.
#pragma once

#include <freshet/group.hpp>
#include <freshet/types.hpp>

#include "partition/packed_name.hpp"

namespace freshet {

class NameMail {
 public:
  explicit NameMail(int ranks) : words_(ranks), texts_(ranks), pools_(ranks) {}

  void post(Rank to, Name name) { words_.post(to, pools_[to].pack(name)); }

  void exchange(Group& group) {
    for (Rank const to : group.ranks()) texts_.out[to].swap(pools_[to].bytes);
    group.exchange(words_);
    group.exchange(texts_);
  }

  [[nodiscard]] std::size_t count(Rank from) const { return words_.in[from].size(); }
  [[nodiscard]] Name name(Rank from, std::size_t at) const {
    return TextPool::unpack(words_.in[from][at], texts_.in[from].data());
  }

 private:
  Mail<PackedName> words_;
  Mail<char> texts_;
  PerRank<TextPool> pools_;
};

}  // namespace freshet
