#pragma once

#include "engine/analysis/pipeline.h"

#include <QTreeWidget>

#include <set>

namespace opscope::views {

/// One row for each mapspec and call node. It is as tall as its rows, for a page that scrolls as a whole.
class FunctionTable : public QTreeWidget {
public:
    explicit FunctionTable(QWidget* parent = nullptr);

    void present(const std::vector<FunctionRow>& functions);
    void markNodes(const std::set<std::string>& nodes);

    /// For exports, in which the text stays text.
    int paintedHeight() const;
    void paint(QPainter& painter, int width) const;
};

} // namespace opscope::views
