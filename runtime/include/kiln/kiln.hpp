// Kiln runs ordinary C++ lambdas and classes on a GPU. This is the one header to include.
#pragma once

// When g++ instantiates a template, it compares its variables' names with the user's globals.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

#include <kiln/atomic.hpp>
#include <kiln/batch.hpp>
#include <kiln/buffer.hpp>
#include <kiln/constant.hpp>
#include <kiln/copy_if.hpp>
#include <kiln/detail/binding.hpp>
#include <kiln/detail/builtins.hpp>
#include <kiln/detail/descriptor.hpp>
#include <kiln/device.hpp>
#include <kiln/error.hpp>
#include <kiln/event.hpp>
#include <kiln/fetch.hpp>
#include <kiln/function_kernel.hpp>
#include <kiln/group.hpp>
#include <kiln/kernel.hpp>
#include <kiln/local.hpp>
#include <kiln/math.hpp>
#include <kiln/profile.hpp>
#include <kiln/program.hpp>
#include <kiln/random.hpp>
#include <kiln/range.hpp>
#include <kiln/reduce.hpp>
#include <kiln/scan.hpp>
#include <kiln/sort.hpp>
#include <kiln/vector_types.hpp>
#include <kiln/work_item.hpp>

#pragma GCC diagnostic pop
