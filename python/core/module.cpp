// wattsplit._core. wattsplit/_core.pyi has its signatures.

#include "cli/program.h"
#include "python/core/crossing.h"
#include "support/version.h"

namespace wattsplit::python {
namespace {

/// A message may quote a file's bytes, which the standard translation would fail to decode.
void translate(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetString(static_cast<PyObject*>(input_error), valid_text(error.what()).c_str());
  } catch (const std::filesystem::filesystem_error& error) {
    PyErr_SetString(PyExc_OSError, valid_text(error.what()).c_str());
  }
}

int run_command(const std::vector<std::filesystem::path>& words) {
  std::vector<const char*> arguments{"wattsplit"};
  for (const std::filesystem::path& word : words) arguments.push_back(word.c_str());
  return cli::run_program(static_cast<int>(arguments.size()), arguments.data());
}

void bind(nb::module_& module) {
  const nb::object input_error = nb::steal(PyErr_NewExceptionWithDoc(
      "wattsplit.InputError", "A fault in a file, a frame, a spec or an option.", PyExc_ValueError, nullptr));
  module.attr("InputError") = input_error;
  nb::register_exception_translator(translate, input_error.ptr());
  module.attr("version") = kVersion;
  module.def("run_command", &run_command, Released());
  bind_crossing(module);
  bind_profiles(module);
  bind_readings(module);
  bind_experiments(module);
  bind_models(module);
  bind_search(module);
}

}  // namespace
}  // namespace wattsplit::python

NB_MODULE(_core, module) { wattsplit::python::bind(module); }
