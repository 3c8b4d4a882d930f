freshet_layer(report HEADERS report
              PUBLIC freshet_base PRIVATE freshet_io nlohmann_json::nlohmann_json)

# page.inc is one string literal: page/page.html, with each @NAME@ replaced by that file of page/.
foreach(file page.html page.css text.js address.js axes.js charts.js pager.js overview.js timeline.js
             alert.js alerts.js incidents.js leaders.js answers.js results.js page.js
             server.js inbox.js live_alerts.js pulse.js outages.js open.js vertex.js live.js)
  file(READ page/${file} ${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(${page.html})page\"" @ONLY)
target_include_directories(freshet_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
