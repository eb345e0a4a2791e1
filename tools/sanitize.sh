#!/usr/bin/env bash
# Builds the package with g++'s sanitizers, on Linux, and runs the tests.
#   tools/sanitize.sh address [seconds]   ASan and UBSan, then each fuzzer
#   tools/sanitize.sh thread              TSan
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1:-}" in
  address) sanitizers=address,undefined,float-cast-overflow runtime=libasan.so ;;
  thread) sanitizers=thread runtime=libtsan.so ;;
  *) sed -n '2,4s/^# //p' "$0"; exit 2 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/library" "$work/source"
git ls-files -z | xargs -0 cp --parents -t "$work/source"
cat > "$work/Makevars" <<END
CXX17 = g++ -fsanitize=$sanitizers -fno-sanitize-recover=all
CXX17FLAGS = -O2 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
END
R_MAKEVARS_USER=$work/Makevars MAKEFLAGS=-j2 \
  R CMD INSTALL --no-test-load -l "$work/library" "$work/source" \
  > "$work/log" 2>&1 || { tail -n 40 "$work/log"; exit 1; }

# R itself is not instrumented, so the runtime is preloaded into it, and kept
# from the programs that it starts. R leaves its own memory for exit to free.
echo 'Sys.unsetenv("LD_PRELOAD")' > "$work/profile"
export R_LIBS=$work/library R_PROFILE_USER=$work/profile
export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=halt_on_error=1:die_after_fork=0
preload="$(g++ -print-file-name=$runtime):$(g++ -print-file-name=libstdc++.so)"
run_r() {
  R CMD setarch -R env "LD_PRELOAD=$preload" "$(R RHOME)/bin/exec/R" \
    --no-echo --no-restore "$@"
}

# Left out: long simulations, which reach no other code, and cluster workers,
# which could not load the instrumented library.
export NOT_CRAN=true
cat > "$work/tests.R" <<'END'
testthat::test_dir(
  "tests/testthat",
  filter = "deviance-reference|simulate-gaw17|scan-run", invert = TRUE,
  package = "locusbayes", load_package = "installed", reporter = "summary"
)
END
run_r --file="$work/tests.R"
if [ "$1" = address ]; then
  for fuzzer in tools/fuzz-{sumstats,genotypes}.R; do
    run_r --file="$fuzzer" --args "${2:-60}"
  done
fi
echo "Clean under $sanitizers"
