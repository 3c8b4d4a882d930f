// graphblas_peer GRAPH STREAM TRIALS: times mxv on the static graph, on one thread and two, and ingest on
// two.
#include "bench/peer.hpp"

extern "C" {
#include <GraphBLAS.h>
}

namespace freshet::bench {
namespace {

constexpr std::size_t kBatch = 100'000;

void check(GrB_Info info) {
  if (info != GrB_SUCCESS && info != GrB_NO_VALUE) throw Error("GraphBLAS failed: " + std::to_string(info));
}

// A symmetric pattern, stored by row with one value for all entries.
GrB_Matrix build(Edits const& graph, GrB_Index size) {
  std::vector<GrB_Index> rows;
  std::vector<GrB_Index> columns;
  for (Edit const& edit : graph.all) {
    rows.insert(rows.end(), {edit.low, edit.high});
    columns.insert(columns.end(), {edit.high, edit.low});
  }
  GrB_Scalar one = nullptr;
  check(GrB_Scalar_new(&one, GrB_BOOL));
  check(GrB_Scalar_setElement_BOOL(one, true));
  GrB_Matrix matrix = nullptr;
  check(GrB_Matrix_new(&matrix, GrB_BOOL, size, size));
  check(GxB_Matrix_build_Scalar(matrix, rows.data(), columns.data(), one, rows.size()));
  check(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
  return matrix;
}

GrB_Vector ones(GrB_Index size) {
  GrB_Vector vector = nullptr;
  check(GrB_Vector_new(&vector, GrB_FP64, size));
  check(GrB_Vector_assign_FP64(vector, nullptr, nullptr, 1, GrB_ALL, size, nullptr));
  return vector;
}

void multiply(GrB_Vector product, GrB_Matrix matrix, GrB_Vector vector) {
  check(GrB_mxv(product, nullptr, GrB_PLUS_FP64, GxB_PLUS_SECOND_FP64, matrix, vector, nullptr));
  check(GrB_Vector_wait(product, GrB_MATERIALIZE));
}

// Only each edge's last change counts. Deletions go first, since one after an insertion would make
// GraphBLAS merge its pending entries early.
void apply(GrB_Matrix matrix, std::vector<Edit> batch) {
  auto const ends = [](Edit const& edit) { return std::pair(edit.low, edit.high); };
  std::ranges::reverse(batch);
  std::ranges::stable_sort(batch, {}, ends);
  auto const same = [&](Edit const& a, Edit const& b) { return ends(a) == ends(b); };
  batch.erase(std::unique(batch.begin(), batch.end(), same), batch.end());
  std::stable_partition(batch.begin(), batch.end(), [](Edit const& edit) { return !edit.insert; });
  for (Edit const& edit : batch) {
    for (auto const& [u, v] : {ends(edit), std::pair(edit.high, edit.low)}) {
      check(edit.insert ? GrB_Matrix_setElement_BOOL(matrix, true, u, v)
                        : GrB_Matrix_removeElement(matrix, u, v));
    }
  }
  check(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
}

std::uint64_t signature(GrB_Matrix matrix, GrB_Index size) {
  GrB_Vector degrees = ones(size);
  multiply(degrees, matrix, ones(size));
  std::uint64_t sum = 0;
  for (GrB_Index v = 0; v < size; ++v) {
    double one_more = 1;
    check(GrB_Vector_extractElement_FP64(&one_more, degrees, v));
    sum += signature_term(v, static_cast<std::uint64_t>(one_more) - 1);
  }
  return sum;
}

Json measure(Arguments const& arguments) {
  Edits const graph(arguments.at(0));
  Edits const stream(arguments.at(1));
  GrB_Index const size = std::max(graph.bound, stream.bound);
  check(GrB_init(GrB_NONBLOCKING));
  GrB_Matrix matrix = build(graph, size);

  check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, 1));
  GrB_Vector vector = ones(size);
  GrB_Vector product = ones(size);
  check(GrB_Vector_setElement_FP64(vector, 2, 0));  // equal values would be stored as one
  auto const mxv = timed(9, [&] { multiply(product, matrix, vector); });

  check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, 2));
  auto const mxv_on_two = timed(9, [&] { multiply(product, matrix, vector); });
  std::vector<double> rates;
  GrB_Matrix changed = nullptr;
  while (std::ssize(rates) < std::stoi(arguments.at(2))) {
    GrB_Matrix_free(&changed);
    check(GrB_Matrix_dup(&changed, matrix));
    auto const ingest = timed(1, [&] {
      for (std::size_t at = 0; at < stream.all.size(); at += kBatch) {
        apply(changed,
              {stream.all.data() + at, stream.all.data() + std::min(at + kBatch, stream.all.size())});
      }
    });
    rates.push_back(static_cast<double>(stream.lines) / ingest[0]);
  }
  return {
      {"mxv", mxv}, {"mxv_on_two", mxv_on_two}, {"rates", rates}, {"signature", signature(changed, size)}};
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) { return freshet::bench::run_peer(argc, argv, freshet::bench::measure); }
