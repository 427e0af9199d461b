#pragma once

constexpr int scale = 3;
