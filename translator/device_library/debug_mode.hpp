// The iterators of libstdc++'s debug mode. Here a container keeps no list of them, since a kernel
// cannot resize it; their other checks stay.
#pragma once
#pragma GCC system_header

#ifdef _GLIBCXX_DEBUG
namespace kiln_lib {

struct SafeIterator {
  const void* sequence;
  unsigned version;
};

} // namespace kiln_lib

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the library's symbols
extern "C" {

void kiln_lib__ZN11__gnu_debug19_Safe_iterator_base9_M_attachEPNS_19_Safe_sequence_baseEb(
    kiln_lib::SafeIterator* iterator, const void* sequence, bool) {
  iterator->sequence = sequence;
  iterator->version = sequence != nullptr;
}

// From release 16, the container is const.
void kiln_lib__ZN11__gnu_debug19_Safe_iterator_base9_M_attachEPKNS_19_Safe_sequence_baseEb(
    kiln_lib::SafeIterator* iterator, const void* sequence, bool) {
  *iterator = {sequence, sequence != nullptr};
}

void kiln_lib__ZN11__gnu_debug19_Safe_iterator_base9_M_detachEv(kiln_lib::SafeIterator* iterator) {
  *iterator = {};
}

bool kiln_lib__ZNK11__gnu_debug19_Safe_iterator_base11_M_singularEv(
    const kiln_lib::SafeIterator* iterator) {
  return !iterator->sequence;
}

bool kiln_lib__ZNK11__gnu_debug19_Safe_iterator_base14_M_can_compareERKS0_(
    const kiln_lib::SafeIterator* left, const kiln_lib::SafeIterator* right) {
  return left->sequence && left->sequence == right->sequence;
}

void* kiln_lib__ZN11__gnu_debug19_Safe_iterator_base12_M_get_mutexEv(kiln_lib::SafeIterator*) {
  return nullptr;
}
}
// NOLINTEND(bugprone-reserved-identifier)
#endif
