// The module freshet._freshet, on which the package's classes stand. _freshet.pyi has its types.
#include <cstring>
#include <set>

#include <pybind11/stl.h>
#include <unistd.h>

#include <freshet/group.hpp>
#include <freshet/io.hpp>
#include <freshet/team.hpp>

#include "options.hpp"
#include "run.hpp"

namespace freshet::python {
namespace {

namespace py = pybind11;

// Open MPI sets variables by which an mpirun that this process starts would take itself for a rank. And
// without a launcher it would start a helper, which ends only when every forked child has.
void start_mpi(std::optional<MpiRuntime>& mpi) {
  auto const list_variables = [] {
    std::set<std::string> names;
    for (char** each = environ; *each != nullptr; ++each) names.emplace(*each, std::strcspn(*each, "="));
    return names;
  };
  std::set<std::string> const before = list_variables();
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  mpi.emplace();
  for (std::string const& name : list_variables()) {
    if (!before.contains(name)) unsetenv(name.c_str());
  }
}

// Those that nobody had started. Neither can start twice, so they last until the interpreter ends. A forked
// child never ends them, since it lacks their threads.
class Runtimes {
 public:
  Runtimes() {
    int is_running = 0;
    MPI_Initialized(&is_running);
    if (is_running == 0) start_mpi(mpi_);
    if (!KokkosRuntime::is_running()) kokkos_.emplace();
  }

  void end() {
    kokkos_.reset();
    mpi_.reset();
  }

 private:
  std::optional<MpiRuntime> mpi_;
  std::optional<KokkosRuntime> kokkos_;
};

std::vector<double> read_times(std::vector<std::string_view> const& texts, std::string const& unit,
                               std::string const& format, std::string const& zone) {
  Reading reading;
  std::tie(reading.time_unit, reading.time_format, reading.time_zone) = std::tie(unit, format, zone);
  return parse_times(texts, reading);
}

struct DeleteUnlessForked {
  void operator()(Run* run) const {
    if (!run->is_forked()) std::default_delete<Run>()(run);
  }
};

std::unique_ptr<Run, DeleteUnlessForked> start(std::vector<std::string> const& words,
                                               std::optional<MPI_Fint> communicator) {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended != 0) throw UsageError("MPI has been finalised, and cannot start again");
  return std::unique_ptr<Run, DeleteUnlessForked>(
      new Run(communicator ? MPI_Comm_f2c(*communicator) : MPI_COMM_SELF, parse_options(words)));
}

bool push(Run& run, bool removes, py::object const& sources, py::object const& targets,
          std::optional<py::buffer> const& weights, std::optional<py::buffer> const& times,
          std::size_t rows) {
  auto const fitting = [rows](auto column) {
    if (column.size() != rows && column.size() != 1) throw UsageError("the columns differ in length");
    return column;
  };
  auto const numbers = [&](std::optional<py::buffer> const& array) {
    return array ? std::optional(fitting(Numbers<double>(*array))) : std::nullopt;
  };
  Names const from = fitting(Names(sources, "source"));
  return run.push(removes ? Op::remove : Op::insert, from, fitting(Names(targets, "target")),
                  numbers(weights), numbers(times), rows);
}

// Each is its title, the name of its type, and its strings or its bytes.
py::list columns_of(KeptResult const& result) {
  py::list columns;
  for (ResultRows::Column const& column : result.rows.columns) {
    auto const add = [&]<class Cell>(std::vector<Cell> const& cells) {
      if constexpr (std::is_same_v<Cell, std::string>) {
        columns.append(py::make_tuple(column.title, "object", cells));
      } else {
        columns.append(py::make_tuple(
            column.title, std::is_same_v<Cell, double> ? "float64" : "int64",
            py::bytearray(reinterpret_cast<char const*>(cells.data()), cells.size() * sizeof(Cell))));
      }
    };
    std::visit(add, column.cells);
  }
  return columns;
}

void translate(
    std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11's signature
  auto const raise = [](char const* type, Error const& error) {
    py::object const message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(py::module_::import("freshet.errors").attr(type).ptr(), message.ptr());
  };
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (UsageError const& error) {
    raise("UsageError", error);
  } catch (SharedFailure const& failure) {
    raise(failure.is_usage() ? "UsageError" : "Error", failure);
  } catch (Error const& error) {
    raise("Error", error);
  }
}

}  // namespace

PYBIND11_MODULE(_freshet, module) {
  py::register_local_exception_translator(translate);
  module.attr("version") = version();
  py::dict opposites;
  py::list for_lines;
  for_each_option([&](auto /*field*/, Option const& option) {
    if (!option.opposite.empty()) opposites[py::str(option.key())] = option.opposite;
    if (option.scope == Option::Scope::reading) for_lines.append(option.key());
  });
  module.attr("opposites") = opposites;
  module.attr("options_for_lines") = for_lines;
  module.def("read_times", read_times);
  py::class_<Runtimes, std::unique_ptr<Runtimes, py::nodelete>>(module, "Runtimes")
      .def(py::init())
      .def("end", &Runtimes::end);
  py::class_<KeptResult, std::shared_ptr<KeptResult>>(module, "Result")
      .def_readonly("event", &KeptResult::event)
      .def("columns", columns_of);
  py::class_<Run, std::unique_ptr<Run, DeleteUnlessForked>>(module, "Run")
      .def(py::init(&start))
      .def("wait_for_start", &Run::wait_for_start)
      .def("push", push)
      .def("wait_for_result", &Run::wait_for_result)
      .def("wait_for_alerts", &Run::wait_for_alerts)
      .def("add_analysis", &Run::add_analysis)
      .def("remove_analysis", &Run::remove_analysis)
      .def("finish", &Run::finish)
      .def("cancel", &Run::cancel)
      .def("kept_rows", &Run::kept_rows)
      .def("final_result", &Run::final_result)
      .def("take_alerts", [](Run& run) { return run.events().take_alerts(); })
      .def("take_news", [](Run& run) { return run.events().take_news(); });
}

}  // namespace freshet::python
