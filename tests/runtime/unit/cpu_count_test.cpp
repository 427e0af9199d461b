#include "cpu/cpu_count.hpp"

#include "support/helpers.hpp"

namespace kiln::detail {
namespace {

class Cgroups : public testing::Test {
protected:
  void write(const std::string& name, const char* text) const {
    std::filesystem::create_directories((root_.path() / name).parent_path());
    std::ofstream(root_.path() / name) << text;
  }
  [[nodiscard]] std::optional<int> limit(const char* membership) const {
    return cgroupCpuLimit(membership, root_.path());
  }

private:
  test::TemporaryDirectory root_;
};

TEST_F(Cgroups, TheTightestAncestorWinsRoundedUp) {
  write("a/cpu.max", "250000 100000\n");
  write("a/b/cpu.max", "max 100000\n");
  write("a/b/c/cpu.max", "800000 100000\n");
  EXPECT_EQ(limit("0::/a/b/c\n"), 3);
  EXPECT_EQ(limit("0::/\n"), std::nullopt);
}

TEST_F(Cgroups, Version1IsReadFromAContainersRoot) {
  write("cpu/cpu.cfs_quota_us", "50000\n");
  write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(limit("5:cpuset:/x\n4:cpu,cpuacct:/hidden/path\n"), 1);
  write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(limit("4:cpu,cpuacct:/\n"), std::nullopt);
}

} // namespace
} // namespace kiln::detail
