title: Language models by hand
author: the course's authors
copyright: "2026"
only_build_toc_files: true
# solutions/ must never reach the site. A test looks for leaks in what is built.
exclude_patterns: [solutions, release, submitted, autograded, feedback, my-course, book/labs/sources, book/web, ".*"]

execute:
  execute_notebooks: "off"  # lesson_pages, below, runs the lessons that have changed. An error in one fails the build.

parse:
  myst_enable_extensions: [dollarmath]

html:
  home_page_in_navbar: true

sphinx:
  extra_extensions:
    - sphinx-mathjax-offline
    - lmcourse.authoring.appendices
    - lmcourse.authoring.glossary
    - lmcourse.authoring.lesson_pages
    - lmcourse.authoring.reference
    - lmcourse.authoring.search
    - lmcourse.authoring.slides
    - lmcourse.web.sphinx_extension
  local_extensions:
    sphinx_hooks: book
  config:
    language: en_GB
    myst_heading_anchors: 2
    default_role: code  # For the backticks in docstrings.
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    toc_object_entries: false
    templates_path: [book/templates]
    html_static_path: [book/static]
    html_css_files: [book.css]
    html_js_files: [[book.js, {defer: defer}]]
    html_show_copyright: false
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []  # Otherwise there are two search bars.
      home_page_in_toc: true
      search_bar_text: Search this book
      use_download_button: true
    nb_merge_streams: true
    # Show each figure's first frame, and load no widget script from elsewhere.
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides: [[html, application/vnd.jupyter.widget-view+json, null]]
