#include "io/checkpoint/memories.hpp"

namespace freshet {

Seal write_memories(std::string path, std::vector<Memory const*> const& memories) {
  constexpr std::size_t kBytesInBlock = 1 << 22;
  BlockWriter file(std::move(path));
  for (Memory const* const memory : memories) {
    std::string head;
    put_text(head, memory->label);
    put_text(head, memory->kind);
    put(head, memory->row_bytes);
    put<std::uint64_t>(head, memory->learnt.size());
    file.write(head);
    for (std::size_t at = 0; at < memory->learnt.size(); at += kBytesInBlock)
      file.write(std::string_view(memory->learnt).substr(at, kBytesInBlock));
  }
  return file.commit();
}

void read_memories(std::string path, Seal seal, FunctionRef<void(Memory const&)> visit) {
  BlockReader file(std::move(path));
  auto const take_text = [&] { return std::string(file.take_bytes(file.take<std::uint64_t>())); };
  while (file.next_block()) {
    Memory memory{take_text(), take_text(), file.take<std::uint64_t>()};
    for (auto const size = file.take<std::uint64_t>(); memory.learnt.size() < size;) {
      if (!file.next_block()) file.refuse("it is cut off");
      memory.learnt += file.take_rest();
    }
    visit(memory);
  }
  if (file.seal() != seal) file.refuse("it is not the file that was saved");
}

}  // namespace freshet
