add_subdirectory(worker)
add_subdirectory(record)
