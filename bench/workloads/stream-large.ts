import { windowedCounts } from '../harness/windowed-counts.ts';

export default windowedCounts(2_000_000, 20);
