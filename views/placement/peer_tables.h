#pragma once

#include "engine/analysis/csv_table.h"
#include "engine/store/session.h"

#include <QWidget>

#include <array>

class QLabel;

namespace opscope::views {

class DataTable;
class Picture;
class Results;

/// Where TensorFlow says that it put each op of the selected point, beside where Opscope put its own.
class PeerTables : public QWidget {
public:
    PeerTables();

    /// Keeps the rows that have all the words.
    void present(const Results& results, const QStringList& words);
    void addTo(Picture& picture) const;
    CsvTable tableOfData() const;

private:
    struct Side {
        QLabel* heading = nullptr;
        DataTable* table = nullptr;
        std::string series;
        std::vector<OpRecord> ops;
    };

    /// TensorFlow's, then Opscope's.
    std::array<Side, 2> m_sides;
};

} // namespace opscope::views
