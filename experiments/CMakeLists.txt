find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp REQUIRED)

wattsplit_library(experiments
  cluster.cpp evaluation.cpp exclusions.cpp experiment.cpp features.cpp fsr_report.cpp home_spec.cpp inspection.cpp job.cpp
  metrics.cpp model_defaults.cpp new_spec.cpp predictions.cpp pruning.cpp run.cpp run_folder.cpp saved_model.cpp
  scheduler.cpp schema.cpp score_table.cpp search_space.cpp session.cpp spec.cpp split.cpp starting_point.cpp trial_log.cpp tune.cpp
  worker_pool.cpp)
target_sources(wattsplit_experiments PRIVATE
  pages/charts.cpp pages/coverage.cpp pages/destination.cpp pages/fsr_figures.cpp pages/fsr_page.cpp
  pages/learning_curves.cpp pages/loads.cpp pages/run_page.cpp pages/search.cpp pages/summary.cpp)
wattsplit_embed(wattsplit_experiments spec.schema.json spec_schema)
include(${PROJECT_SOURCE_DIR}/cmake/shipped_models.cmake)
target_include_directories(wattsplit_experiments SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
target_compile_definitions(wattsplit_experiments PRIVATE VALIJSON_USE_EXCEPTIONS=1)
target_link_libraries(wattsplit_experiments PUBLIC wattsplit::digest wattsplit::models wattsplit::fsr wattsplit::bayesopt wattsplit::report PRIVATE Threads::Threads)
wattsplit_glue(wattsplit_experiments)

set(MPI_CXX_SKIP_MPICXX ON)
if(WATTSPLIT_MPI)
  find_package(MPI COMPONENTS CXX)
endif()
if(WATTSPLIT_MPI AND MPI_FOUND)
  set_source_files_properties(cluster.cpp PROPERTIES COMPILE_DEFINITIONS WATTSPLIT_HAS_MPI)
  target_link_libraries(wattsplit_experiments PRIVATE MPI::MPI_CXX)
endif()
