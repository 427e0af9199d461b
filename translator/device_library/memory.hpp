// The C library's string functions.
#pragma once
#pragma GCC system_header

extern "C" {

int kiln_lib_memcmp(const unsigned char* left, const unsigned char* right, unsigned long size) {
  for (unsigned long index = 0; index < size; ++index)
    if (left[index] != right[index]) return left[index] - right[index];
  return 0;
}

const unsigned char* kiln_lib_memchr(const unsigned char* bytes, int wanted, unsigned long size) {
  for (unsigned long index = 0; index < size; ++index)
    if (bytes[index] == static_cast<unsigned char>(wanted)) return bytes + index;
  return nullptr;
}

unsigned long kiln_lib_strnlen(const char* text, unsigned long limit) {
  unsigned long length = 0;
  while (length < limit && text[length] != 0) ++length;
  return length;
}

unsigned long kiln_lib_strlen(const char* text) { return kiln_lib_strnlen(text, ~0UL); }

int kiln_lib_strncmp(const unsigned char* left, const unsigned char* right, unsigned long limit) {
  for (unsigned long index = 0; index < limit; ++index)
    if (left[index] != right[index] || left[index] == 0) return left[index] - right[index];
  return 0;
}

int kiln_lib_strcmp(const unsigned char* left, const unsigned char* right) {
  return kiln_lib_strncmp(left, right, ~0UL);
}

const char* kiln_lib_strchr(const char* text, int wanted) {
  for (;; ++text) {
    if (*text == static_cast<char>(wanted)) return text;
    if (*text == 0) return nullptr;
  }
}

char* kiln_lib_strcpy(char* target, const char* text) {
  __builtin_memcpy(target, text, kiln_lib_strlen(text) + 1);
  return target;
}

// libc++ searches any array of 4-byte integers with this one.
const wchar_t* kiln_lib_wmemchr(const wchar_t* text, wchar_t wanted, unsigned long size) {
  for (unsigned long index = 0; index < size; ++index)
    if (text[index] == wanted) return text + index;
  return nullptr;
}

// Character classes are those of the "C" locale.
int kiln_lib_isdigit(int code) { return code >= '0' && code <= '9'; }
int kiln_lib_islower(int code) { return code >= 'a' && code <= 'z'; }
int kiln_lib_isupper(int code) { return code >= 'A' && code <= 'Z'; }
int kiln_lib_isalpha(int code) { return kiln_lib_islower(code) || kiln_lib_isupper(code); }
int kiln_lib_isalnum(int code) { return kiln_lib_isalpha(code) || kiln_lib_isdigit(code); }
int kiln_lib_isspace(int code) { return code == ' ' || (code >= '\t' && code <= '\r'); }
int kiln_lib_tolower(int code) { return kiln_lib_isupper(code) ? code - 'A' + 'a' : code; }
int kiln_lib_toupper(int code) { return kiln_lib_islower(code) ? code - 'a' + 'A' : code; }
}
