#pragma once

namespace kiln::test {

/// Applies random host and device operations to some `Buffer`s and to plain vectors, on all the
/// devices there are, and expects every read to agree.
void checkBuffersAgainstModel(unsigned seed, int steps);

} // namespace kiln::test
