wattsplit_test(fetch
  SOURCES catalogue_test.cpp fetch_test.cpp server.cpp
  LIBRARIES wattsplit::fetch wattsplit::support Threads::Threads)
