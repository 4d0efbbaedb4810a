// Learns who passes an exam, picks the penalty by cross-validation, and scores one student with the saved model.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SparkSession } from 'faisca';
import {
  BinaryClassificationEvaluator,
  CrossValidator,
  CrossValidatorModel,
  LogisticRegression,
  OneHotEncoder,
  ParamGridBuilder,
  Pipeline,
  StringIndexer,
  VectorAssembler,
} from 'faisca/ml';

const spark = await SparkSession.builder.appName('passing').getOrCreate();
const students = spark
  .range(2000)
  .selectExpr('10 * rand(1) AS hours', "element_at(array('day', 'evening', 'remote'), int(id % 3) + 1) AS course")
  .selectExpr('*', "int(hours + if(course = 'day', 2, 0) + 2 * randn(2) > 6) AS label");
const [training, test] = students.randomSplit([0.8, 0.2], 42);

const regression = new LogisticRegression();
const pipeline = new Pipeline({
  stages: [
    new StringIndexer({ inputCol: 'course', outputCol: 'courseIndex' }),
    new OneHotEncoder({ inputCol: 'courseIndex', outputCol: 'courseVector' }),
    new VectorAssembler({ inputCols: ['hours', 'courseVector'], outputCol: 'features' }),
    regression,
  ],
});
const evaluator = new BinaryClassificationEvaluator();
const estimatorParamMaps = new ParamGridBuilder().addGrid(regression.regParam, [0.001, 1]).build();
const model = await new CrossValidator({ estimator: pipeline, estimatorParamMaps, evaluator }).fit(training);

const scored = model.transform(test);
await scored.select('features', 'label', 'prediction').show(5);
console.log('Area under the ROC curve:', await evaluator.evaluate(scored));
await spark.stop();

// A web service would start here: it needs the file, and no session.
const folder = await mkdtemp(join(tmpdir(), 'passing-'));
await model.save(join(folder, 'model'));
const loaded = await CrossValidatorModel.load(join(folder, 'model'));
console.log('Seven hours, in the evening:', String(loaded.transformRow({ hours: 7, course: 'evening' })?.probability));
await rm(folder, { recursive: true });
