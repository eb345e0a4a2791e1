#!/usr/bin/env bash
# lintr and clang-format on all code; clang-tidy, and builds with warnings as
# errors under g++ and clang, on the C++ source, whose directories may include
# only earlier ones. Generated files are exempt.
set -euo pipefail
cd "$(dirname "$0")/.."

echo "lintr"
Rscript tools/lint.R

echo "include order"
layers=(base io variants genotypes ld model evidence genes deviance scan finemap r)
for ((index = 0; index < ${#layers[@]} - 1; ++index)); do
  later_layers=$(IFS='|'; echo "${layers[*]:index + 1}")
  if grep -rE "#include (\"($later_layers)/|<R)" "src/${layers[index]}"; then
    exit 1
  fi
done

echo "clang-format"
git ls-files '*.cpp' '*.h' | grep -v RcppExports |
  xargs clang-format --dry-run --Werror

read -ra flags <<< "-std=gnu++17 -DNDEBUG -Isrc $(Rscript -e '
  linked <- vapply(c("Rcpp", "RcppArmadillo"), find.package, "")
  cat(paste("-isystem", c(R.home("include"), file.path(linked, "include"))))
')"
for_each_source() {
  git ls-files 'src/*.cpp' | grep -v RcppExports |
    xargs -P "$(nproc)" -I {} "$@" "${flags[@]}"
}

for compiler in g++ clang++; do
  echo "$compiler, with warnings as errors"
  for_each_source "$compiler" -c {} -o /dev/null -O2 \
    -Wall -Wextra -pedantic -Werror
done

echo "clang-tidy"
for_each_source clang-tidy --quiet {} -- 2>&1 |
  { grep -v 'warnings\? generated' || true; }
