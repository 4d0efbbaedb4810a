import { windowedCounts } from '../harness/windowed-counts.ts';

export default windowedCounts(1000, 50);
