# Builds and installs what the Makefile does; as part of another project, only libretick. See
# docs/integrate.md. The tests and benchmarks are the Makefile's alone.
cmake_minimum_required(VERSION 3.16...3.31)

file(STRINGS record/include/retick.h retick_version REGEX "^#define RETICK_VERSION \"")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" retick_version "${retick_version}")
project(retick VERSION ${retick_version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" retick_is_top_level)
option(RETICK_INSTALL "Install retick with the project" ${retick_is_top_level})
option(RETICK_NO_PROBE "Leave out the watchpoints and call stacks of re-runs" OFF)
if(retick_is_top_level)
    set(RETICK_TOOLS AUTO CACHE STRING "Build the programs: ON, OFF, or AUTO if their libraries are found")
endif()
if(retick_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR AND retick_is_top_level)
    message(FATAL_ERROR "This would overwrite the Makefile. Use a folder: cmake -B build/cmake")
endif()

include(GNUInstallDirs)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
if(MSVC)
    add_compile_options(/utf-8)
endif()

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

# What every file of ours is compiled with, and what a program that holds libretick links.
add_library(retick_internal INTERFACE)
target_include_directories(retick_internal INTERFACE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/record/include")
if(RETICK_NO_PROBE)
    target_compile_definitions(retick_internal INTERFACE RETICK_NO_PROBE)
endif()

retick_first_target(retick_zstd
    zstd::libzstd zstd::libzstd_static libzstd_static zstd::libzstd_shared libzstd_shared)
if(retick_zstd)
    target_link_libraries(retick_internal INTERFACE ${retick_zstd})
    # Before 1.5.6, the targets of zstd's own project do not say where its header is.
    get_target_property(retick_zstd_project ${retick_zstd} SOURCE_DIR)
    if(EXISTS "${retick_zstd_project}/../../../lib/zstd.h")
        target_include_directories(retick_internal SYSTEM INTERFACE "${retick_zstd_project}/../../../lib")
    endif()
else()
    find_path(RETICK_ZSTD_INCLUDE_DIR zstd.h)
    find_library(RETICK_ZSTD_LIBRARY NAMES zstd zstd_static)
    retick_require(RETICK_ZSTD_INCLUDE_DIR "zstd (libzstd-dev)")
    retick_require(RETICK_ZSTD_LIBRARY "zstd (libzstd-dev)")
    target_include_directories(retick_internal SYSTEM INTERFACE "${RETICK_ZSTD_INCLUDE_DIR}")
    target_link_libraries(retick_internal INTERFACE "${RETICK_ZSTD_LIBRARY}")
endif()

# xxHash is inlined, so only its header is needed.
retick_first_target(retick_xxhash xxHash::xxhash xxhash)
if(retick_xxhash)
    target_include_directories(retick_internal SYSTEM INTERFACE
        "$<TARGET_PROPERTY:${retick_xxhash},INTERFACE_INCLUDE_DIRECTORIES>")
else()
    find_path(RETICK_XXHASH_INCLUDE_DIR xxhash.h)
    retick_require(RETICK_XXHASH_INCLUDE_DIR "xxHash 0.8 (libxxhash-dev)")
    target_include_directories(retick_internal SYSTEM INTERFACE "${RETICK_XXHASH_INCLUDE_DIR}")
endif()

if(UNIX AND NOT EMSCRIPTEN)
    find_package(Threads REQUIRED)
    target_link_libraries(retick_internal INTERFACE ${CMAKE_THREAD_LIBS_INIT} m)
endif()

# Every platform compiles every file; those for other platforms come out empty. Both libraries are
# made of the same objects, but on Windows, where a DLL's say what it exports. Each also has one
# source of its own, without which Xcode makes no library.
file(GLOB_RECURSE retick_sources CONFIGURE_DEPENDS record/*.c)
list(POP_FRONT retick_sources retick_first_source)
add_library(retick_objects OBJECT EXCLUDE_FROM_ALL ${retick_sources})
add_library(retick_static STATIC EXCLUDE_FROM_ALL ${retick_first_source} $<TARGET_OBJECTS:retick_objects>)
set(retick_kinds retick_static)
get_property(retick_can_share GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(retick_can_share)
    add_library(retick_shared SHARED EXCLUDE_FROM_ALL ${retick_first_source})
    list(APPEND retick_kinds retick_shared)
    if(WIN32)
        target_sources(retick_shared PRIVATE ${retick_sources})
        # C# looks for retick.dll. With Microsoft's linker, retick.lib is its import library.
        set_target_properties(retick_shared PROPERTIES PREFIX "" DEFINE_SYMBOL RETICK_BUILD_SHARED)
        set_target_properties(retick_static PROPERTIES PREFIX lib)
    else()
        target_sources(retick_shared PRIVATE $<TARGET_OBJECTS:retick_objects>)
        set_target_properties(retick_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    endif()
    if(UNIX AND NOT APPLE AND NOT EMSCRIPTEN)
        # A recording goes on while the game's own library is reloaded.
        target_link_options(retick_shared PRIVATE "LINKER:-z,nodelete")
    endif()
endif()
foreach(target retick_objects ${retick_kinds})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME retick C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:retick_internal>)
    target_include_directories(${target} INTERFACE
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/record/include>"
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bindings/cpp>")
endforeach()

if(BUILD_SHARED_LIBS AND retick_can_share)
    set(retick_default retick_shared)
else()
    set(retick_default retick_static)
endif()
add_library(retick::retick ALIAS ${retick_default})
add_library(retick::static ALIAS retick_static)
set_target_properties(${retick_default} PROPERTIES EXCLUDE_FROM_ALL OFF)

set(retick_programs "")
set(retick_preloaded "")
if(RETICK_TOOLS)
    include(packaging/cmake/programs.cmake)
endif()
if(RETICK_INSTALL)
    include(packaging/cmake/install.cmake)
endif()
