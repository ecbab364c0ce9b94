wattsplit_library(reproduce comparison.cpp estimate.cpp evidence.cpp figures.cpp measures.cpp papers.cpp reproduce.cpp
                  results.cpp study.cpp tables.cpp verdicts.cpp)
wattsplit_embed_folder(wattsplit_reproduce ${PROJECT_SOURCE_DIR}/experiments/papers paper_files)
target_link_libraries(wattsplit_reproduce PUBLIC wattsplit::experiments wattsplit::report)
wattsplit_glue(wattsplit_reproduce)
