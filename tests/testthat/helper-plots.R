# The labels of a plot as they are drawn at a size in mm: a row for each, with
# its centre and width, and the width and height of its panel.
get_drawn_labels <- function(plot, width = 85, height = 100) {
  withr::local_pdf(NULL, width = width / 25.4, height = height / 25.4)
  labels <- list()
  original <- position_labels
  record <- function(points, panel, ...) {
    boxes <- original(points, panel, ...)
    if (nrow(boxes) > 0) {
      labels[[length(labels) + 1]] <<- cbind(
        boxes,
        panel = length(labels), panel_width = panel[[1]],
        panel_height = panel[[2]]
      )
    }
    boxes
  }
  namespace <- asNamespace("locusbayes")
  rlang::env_binding_unlock(namespace, "position_labels")
  rlang::local_bindings(position_labels = record, .env = namespace)
  print(plot)
  do.call(rbind, labels)
}

expect_tidy_labels <- function(labels) {
  extent <- abs(labels$x - labels$panel_width / 2) + labels$width / 2
  expect_true(all(extent <= labels$panel_width / 2 + 1e-6))
  expect_true(all(labels$y > 1.39 & labels$y < labels$panel_height - 1.39))
  gap <- function(x) abs(outer(x, x, "-"))
  overlaps <- gap(labels$panel) == 0 & gap(labels$y) < 2.7 &
    gap(labels$x) < outer(labels$width, labels$width, "+") / 2
  expect_equal(sum(overlaps), nrow(labels))
}
