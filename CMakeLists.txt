# libretick alone, for FetchContent or add_subdirectory; see docs/integrate.md.
# The retick command, the simulation and the tests are built by the Makefile.
cmake_minimum_required(VERSION 3.16...3.31)

file(STRINGS record/include/retick.h retick_version REGEX "^#define RETICK_VERSION \"")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" retick_version "${retick_version}")
project(retick VERSION ${retick_version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" retick_is_top_level)
option(RETICK_INSTALL "Install libretick with the project" ${retick_is_top_level})
option(RETICK_NO_PROBE "Leave out the watchpoints and call stacks of re-runs" OFF)
if(retick_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR AND retick_is_top_level)
    message(FATAL_ERROR "This would overwrite the Makefile. Use a folder: cmake -B build/cmake")
endif()

include(GNUInstallDirs)

# Every platform compiles every file; those for other platforms come out empty.
file(GLOB_RECURSE retick_sources CONFIGURE_DEPENDS record/*.c)
add_library(retick ${retick_sources})
add_library(retick::retick ALIAS retick)
set_target_properties(retick PROPERTIES
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    DEFINE_SYMBOL RETICK_BUILD_SHARED)
if(WIN32 AND BUILD_SHARED_LIBS)
    set_target_properties(retick PROPERTIES PREFIX "") # retick.dll, which C# looks for
endif()
target_compile_definitions(retick PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64 _CRT_SECURE_NO_WARNINGS)
if(RETICK_NO_PROBE)
    target_compile_definitions(retick PRIVATE RETICK_NO_PROBE)
endif()
if(BUILD_SHARED_LIBS AND UNIX AND NOT APPLE AND NOT EMSCRIPTEN)
    # A recording goes on while the game's own library is reloaded.
    target_link_options(retick PRIVATE "LINKER:-z,nodelete")
endif()
target_include_directories(retick
    PRIVATE "${PROJECT_SOURCE_DIR}"
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/record/include>"
           "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bindings/cpp>"
           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

# retick_first_target(RESULT NAME...): the first of these targets that the project already has.
function(retick_first_target result)
    set(${result} "" PARENT_SCOPE)
    foreach(name IN LISTS ARGN)
        if(TARGET ${name})
            set(${result} ${name} PARENT_SCOPE)
            return()
        endif()
    endforeach()
endfunction()

function(retick_require variable package)
    if(NOT ${variable})
        message(FATAL_ERROR "libretick needs ${package}: install it, define its target before "
                            "adding retick, or set ${variable}.")
    endif()
endfunction()

retick_first_target(retick_zstd
    zstd::libzstd zstd::libzstd_static libzstd_static zstd::libzstd_shared libzstd_shared)
if(retick_zstd)
    target_link_libraries(retick PRIVATE ${retick_zstd})
else()
    find_path(RETICK_ZSTD_INCLUDE_DIR zstd.h)
    find_library(RETICK_ZSTD_LIBRARY NAMES zstd zstd_static)
    retick_require(RETICK_ZSTD_INCLUDE_DIR "zstd (libzstd-dev)")
    retick_require(RETICK_ZSTD_LIBRARY "zstd (libzstd-dev)")
    target_include_directories(retick SYSTEM PRIVATE "${RETICK_ZSTD_INCLUDE_DIR}")
    target_link_libraries(retick PRIVATE "${RETICK_ZSTD_LIBRARY}")
endif()

# xxHash is inlined, so only its header is needed.
retick_first_target(retick_xxhash xxHash::xxhash xxhash)
if(retick_xxhash)
    target_include_directories(retick SYSTEM PRIVATE
        "$<TARGET_PROPERTY:${retick_xxhash},INTERFACE_INCLUDE_DIRECTORIES>")
else()
    find_path(RETICK_XXHASH_INCLUDE_DIR xxhash.h)
    retick_require(RETICK_XXHASH_INCLUDE_DIR "xxHash 0.8 (libxxhash-dev)")
    target_include_directories(retick SYSTEM PRIVATE "${RETICK_XXHASH_INCLUDE_DIR}")
endif()

if(UNIX AND NOT EMSCRIPTEN)
    find_package(Threads REQUIRED)
    target_link_libraries(retick PRIVATE ${CMAKE_THREAD_LIBS_INIT} m)
endif()

if(RETICK_INSTALL)
    include(CMakePackageConfigHelpers)
    set(retick_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/retick")
    write_basic_package_version_file(retick-config-version.cmake COMPATIBILITY SameMajorVersion)
    install(TARGETS retick EXPORT retick)
    install(FILES record/include/retick.h bindings/cpp/retick.hpp TYPE INCLUDE)
    install(DIRECTORY bindings/cpp/retick TYPE INCLUDE)
    install(EXPORT retick NAMESPACE retick:: FILE retick-targets.cmake
            DESTINATION "${retick_package_dir}")
    file(WRITE "${PROJECT_BINARY_DIR}/retick-config.cmake"
         "include(\"\${CMAKE_CURRENT_LIST_DIR}/retick-targets.cmake\")\n")
    install(FILES "${PROJECT_BINARY_DIR}/retick-config.cmake"
                  "${PROJECT_BINARY_DIR}/retick-config-version.cmake"
            DESTINATION "${retick_package_dir}")
endif()
