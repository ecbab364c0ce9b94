#pragma once

// Applying a model to readings as they come.
//
// There is no second reader or predictor: the latest rows are kept, and treated as a short file. Of that file's
// prediction, the steps are given out whose whole reach is settled, so they have the values of the long one.

#include "data/formats/feed.h"
#include "home/predict/energy.h"
#include "home/predict/predict.h"
#include "home/predict/side_file.h"
#include "home/predict/temperatures.h"

namespace wattsplit::home {

class Follower {
 public:
  using Note = std::function<void(const std::string&)>;

  /// The first of the request's files names the stream; any others, such as the weather's, are read anew when they
  /// change. `note` is told of the columns, the delay and each line that is skipped. Throws InputError if the model
  /// cannot follow a stream. `saved` must outlive this.
  Follower(const SavedModel& saved, PredictRequest request, const Hardware& hardware, Note note);

  /// The stream's next bytes, cut anywhere. Throws InputError if its opening lines make no sense.
  void add(std::string_view bytes);
  /// After this, every step is final. A last line without its end counts, unless the stream was `cut_off`.
  void end(bool cut_off = false);

  /// The steps that have become final since the last call, if any.
  std::optional<Prediction> take();

  /// Of the steps that were taken.
  const Energy& energy() const { return energy_; }
  std::size_t rows_held() const { return feed_ ? feed_->size() : 0; }

 private:
  void add_line(std::string_view line);
  void open();
  Frame load();
  void say_notes(const Frame& frame, const Rows& rows);
  std::shared_ptr<Feed> feed_from_opening(const Source& source, const Note& note) const;
  void feed_line(Feed& feed, const Lines& line, const Note& note) const;
  int64_t end_of_final_rows(const Frame& frame) const;
  void forget_the_past(const Frame& frame, int64_t next_row);

  const SavedModel& saved_;
  PredictRequest request_;
  Hardware hardware_;
  Note note_;
  Reach reach_;
  Seconds step_;
  TemperatureScales scales_;

  std::string line_;  ///< Not yet ended.
  bool after_return_ = false;
  std::size_t line_number_ = 0;
  Names opening_;  ///< The first lines, until there is a feed.
  bool ended_ = false;

  std::optional<MatchedHome> home_;
  std::shared_ptr<Feed> feed_;
  std::map<std::size_t, SideFile> side_files_;  ///< By the place of their sources in the home.
  bool said_suspicion_ = false;
  std::optional<int64_t> settled_step_;  ///< When the rows were last looked at.
  Energy energy_;
};

}  // namespace wattsplit::home
