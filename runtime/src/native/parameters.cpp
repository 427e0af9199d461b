#include "native/parameters.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace kiln::detail {

namespace {

using Kind = NativeParameter::Kind;
using Given = ProgramArgument::Kind;
using enum NumberType::Kind;

/// A vector's name is its component's, and then their number.
void parseType(std::string_view name, NativeParameter& parameter) {
  constexpr std::array<std::pair<std::string_view, NumberType>, 6> builtIn{
      {{"char", {Integer, 1}},
       {"short", {Integer, 2}},
       {"int", {Integer, 4}},
       {"long", {Integer, 8}},
       {"float", {FloatingPoint, 4}},
       {"double", {FloatingPoint, 8}}}};
  name = name.substr(0, name.find_first_of("* "));
  if (name.starts_with('u')) name.remove_prefix(1);
  const std::string_view component = name.substr(0, name.find_last_not_of("0123456789") + 1);
  std::size_t components = 1;
  std::from_chars(name.data() + component.size(), name.data() + name.size(), components);
  for (const auto& [known, type] : builtIn) {
    if (known != component) continue;
    parameter.type = type;
    parameter.size = type.size * std::bit_ceil(components);
  }
}

NativeParameter describe(cl_kernel kernel, cl_uint index) {
  const auto number = [&]<class T>(cl_kernel_arg_info name, T value) {
    KILN_CL(clGetKernelArgInfo, kernel, index, name, sizeof value, &value, nullptr);
    return value;
  };
  const auto text = [&](cl_kernel_arg_info name) {
    return queryString([&](std::size_t size, void* value, std::size_t* needed) {
      KILN_CL(clGetKernelArgInfo, kernel, index, name, size, value, needed);
    });
  };
  const std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
  const bool isConst = (number(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier{}) &
                        CL_KERNEL_ARG_TYPE_CONST) != 0;
  NativeParameter parameter{Kind::Value, concat(type, " ", text(CL_KERNEL_ARG_NAME)), {}, 0};
  parseType(type, parameter);
  const auto setSpace = [&](Kind kind, const char* space) {
    parameter.kind = kind;
    parameter.declaration.insert(0, space);
  };
  switch (number(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier{})) {
  case CL_KERNEL_ARG_ADDRESS_GLOBAL:
    setSpace(isConst ? Kind::ConstMemory : Kind::Memory, "__global ");
    break;
  case CL_KERNEL_ARG_ADDRESS_CONSTANT: setSpace(Kind::ConstMemory, "__constant "); break;
  case CL_KERNEL_ARG_ADDRESS_LOCAL: setSpace(Kind::Local, "__local "); break;
  default: break;
  }
  const bool isImage = number(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier{}) !=
                           CL_KERNEL_ARG_ACCESS_NONE &&
                       type.starts_with("image");
  if (isImage || type == "sampler_t") parameter.kind = Kind::Unsupported;
  return parameter;
}

bool suits(const NativeParameter& parameter, const ProgramArgument& argument) {
  const bool isSameNumber = parameter.type.kind == Other || argument.type.kind == Other ||
                            parameter.type == argument.type;
  // Any array may be seen as bytes.
  const bool isSameElement = isSameNumber || parameter.type.size == 1;
  switch (parameter.kind) {
  case Kind::Value:
    return argument.kind == Given::Value && isSameNumber &&
           (parameter.size == 0 || parameter.size == argument.bytes);
  case Kind::Local: return argument.kind == Given::Local && isSameElement;
  case Kind::Unsupported: return false;
  default: return argument.kind != Given::Value && argument.kind != Given::Local && isSameElement;
  }
}

std::string describe(const ProgramArgument& argument) {
  const char* kind = argument.type.kind == FloatingPoint ? "floating-point number"
                     : argument.type.kind == Integer     ? "integer"
                                                         : "object";
  const std::string element = concat(argument.type.size, "-byte ", kind);
  switch (argument.kind) {
  case Given::Value:
    return argument.bytes == argument.type.size
               ? concat("one ", element)
               : concat("a vector of ", argument.bytes / argument.type.size, " ", element, "s");
  case Given::Buffer: return concat("a Buffer of ", element, "s");
  case Given::Local: return concat("a Local of ", element, "s");
  default: return concat("a container of ", element, "s");
  }
}

} // namespace

std::vector<NativeParameter> parametersOf(cl_kernel kernel) {
  const auto count =
      KILN_CL_GET(cl_uint, clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_NUM_ARGS});
  std::vector<NativeParameter> parameters;
  parameters.reserve(count);
  for (cl_uint index = 0; index < count; ++index) parameters.push_back(describe(kernel, index));
  return parameters;
}

void checkArguments(std::span<const NativeParameter> parameters,
                    std::span<const ProgramArgument> arguments) {
  if (parameters.size() != arguments.size()) {
    throw DeviceError(concat("it takes ", parameters.size(),
                             parameters.size() == 1 ? " argument" : " arguments",
                             ", but was given ", arguments.size()));
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (!suits(parameters[index], arguments[index]))
      throw mismatch(index, parameters[index], arguments[index]);
  }
}

DeviceError mismatch(std::size_t index, const NativeParameter& parameter,
                     const ProgramArgument& argument) {
  return DeviceError{concat("argument ", index + 1, " is ", describe(argument),
                            ", but the parameter is '", parameter.declaration, "'")};
}

} // namespace kiln::detail
