wattsplit_library(experiments
  compare/evaluation.cpp compare/metrics.cpp compare/score_table.cpp
  fsr/fsr_report.cpp
  pages/coverage.cpp pages/destination.cpp pages/fsr_figures.cpp pages/fsr_page.cpp pages/learning_curves.cpp
  pages/loads.cpp pages/run_page.cpp pages/search.cpp pages/summary.cpp
  run/experiment.cpp run/job.cpp run/run.cpp run/run_folder.cpp run/saving.cpp run/split.cpp
  spec/new_spec.cpp spec/spec.cpp spec/starting_point.cpp
  tune/pruning.cpp tune/search_space.cpp tune/trial_log.cpp tune/tune.cpp)
target_link_libraries(wattsplit_experiments PUBLIC wattsplit::models wattsplit::bayesopt)
wattsplit_glue(wattsplit_experiments)
