#pragma once

#include "renderer/output/render.hpp"
#include "server/jobs/activity.hpp"
#include "server/jobs/encoder_meter.hpp"
#include "server/jobs/job_request.hpp"
#include "server/runtime/live_priority.hpp"
#include "server/storage/files/job_files.hpp"

namespace carom {

struct Workplace {
  JobQueue& queue;
  const Engine& engine;
  const LivePriority& priority;
};

// What a part has left in the file store, for the worker to record.
struct Made {
  enum class What { segment, result, nothing };

  What what = What::result;
  std::int64_t frames = 0, bytes = 0;
  std::optional<std::string> spent_file;    // To remove once it is recorded.
  std::vector<std::int64_t> lost_segments;  // Why a join made nothing.
};

// One worker's run of parts of one job. It keeps its render between them, so consecutive segments cost no more than
// they do in one piece.
class JobRunner {
 public:
  JobRunner(const Workplace& place, Activity& activity, std::string worker, const std::string& job_id);
  ~JobRunner();

  const Job job;

  // While the database is away it waits. Throws `canceled` if the claim is stopped. Once it has thrown, it is of no
  // more use.
  Made make(const Claim& claim);

 private:
  Made write_part();
  Made write_rows(const CsvRequest& request);
  Made write_whole(const RenderRequest& request);
  Made write_segment(const RenderRequest& request);
  Made join(const RenderRequest& request);
  Made write_result(const std::function<void(OutputFile&)>& fill_and_commit, std::int64_t replaced_bytes = 0);
  std::vector<std::int64_t> lost_segments(const std::vector<std::string>& leases, std::int64_t first);
  Render& render(const RenderRequest& request);
  EventListener fault_keeper();
  void check_room(std::int64_t bytes);
  void give_way();

  const Workplace place_;
  Activity& activity_;
  const std::string worker_;
  FileStore& files_ = place_.queue.files;
  const Task task_ = task_of(job);
  const JobFiles names_{job.id};
  BackgroundPace pace_{place_.priority};
  EncoderMeter meter_;
  std::optional<Render> render_;
  std::optional<std::int64_t> last_segment_;
  std::int64_t segments_ = 0, ticks_ = 0;

  // Of the part in hand.
  const Claim* claim_ = nullptr;
  std::stop_token stop_;
  std::int64_t first_frame_ = 0;
  std::optional<std::string> last_frame_;  // Of the whole job, as a preview.
  std::optional<std::string> warning_;
};

}  // namespace carom
