wattsplit_library(support console.cpp csv.cpp files.cpp json.cpp json_files.cpp names.cpp text_table.cpp)
target_link_libraries(wattsplit_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json)

# On its own, so that the engine does not need OpenSSL.
find_package(OpenSSL REQUIRED)
wattsplit_library(digest digest.cpp)
target_link_libraries(wattsplit_digest PUBLIC wattsplit::support PRIVATE OpenSSL::Crypto)

wattsplit_library(jobs jobs/cluster.cpp jobs/folder.cpp jobs/log.cpp jobs/scheduler.cpp jobs/worker_pool.cpp)
target_link_libraries(wattsplit_jobs PUBLIC wattsplit::digest Threads::Threads)
wattsplit_glue(wattsplit_jobs)
set(MPI_CXX_SKIP_MPICXX ON)
if(WATTSPLIT_MPI)
  find_package(MPI COMPONENTS CXX)
endif()
if(WATTSPLIT_MPI AND MPI_FOUND)
  target_compile_definitions(wattsplit_jobs PRIVATE WATTSPLIT_HAS_MPI)
  target_link_libraries(wattsplit_jobs PRIVATE MPI::MPI_CXX)
endif()
