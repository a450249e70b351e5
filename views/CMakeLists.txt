find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg GLOBAL)
find_package(QCustomPlotQt6 REQUIRED)

add_library(opscope_views STATIC theme/theme.qrc)
opscope_add_sources(opscope_views .)
opscope_enable_warnings(opscope_views)
set_target_properties(opscope_views PROPERTIES AUTOMOC ON AUTORCC ON)
target_compile_definitions(opscope_views PRIVATE QCUSTOMPLOT_USE_LIBRARY)
target_link_libraries(opscope_views PUBLIC opscope_engine Qt6::Widgets PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Svg)
