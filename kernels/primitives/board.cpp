#include "kernels/primitives/board.hpp"

namespace freshet {

void Board::post(Labels labels) {
  std::scoped_lock const lock(mutex_);
  latest_->next = std::make_shared<Sheet>(Sheet{latest_->number + 1, std::move(labels)});
  latest_ = latest_->next;
  changed_.notify_all();
}

void Board::close() {
  std::scoped_lock const lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

// The ranks take the newest round that any of them has. The others are about to get it.
std::shared_ptr<Board::Labels const> Board::read(Group& group, Position position) {
  std::unique_lock lock(mutex_);
  auto const wait_until = [&](auto const& is_there) {
    changed_.wait(lock, [&] { return is_there() || closed_; });
    if (!is_there()) throw Error("community= needs the communities analysis, which has failed");
  };
  wait_until([&] { return latest_->number > 0 && latest_->labels.first >= position; });
  std::shared_ptr<Sheet> sheet = latest_;
  lock.unlock();
  std::uint64_t const agreed = group.max(sheet->number);
  lock.lock();
  wait_until([&] { return latest_->number >= agreed; });
  while (sheet->number < agreed) sheet = sheet->next;
  return {sheet, &sheet->labels};
}

}  // namespace freshet
