/** Every stage that can be saved, under the name that its files carry. */
export { KMeans, KMeansModel } from './clustering/k-means.ts';
export { BinaryClassificationEvaluator, MulticlassClassificationEvaluator } from './evaluation/classification.ts';
export { ClusteringEvaluator } from './evaluation/clustering.ts';
export { MultilabelClassificationEvaluator, RankingEvaluator } from './evaluation/lists.ts';
export { RegressionEvaluator } from './evaluation/regression.ts';
export { Bucketizer } from './feature/bucketizer.ts';
export { IDF, IDFModel } from './feature/idf.ts';
export { Imputer, ImputerModel } from './feature/imputer.ts';
export { OneHotEncoder, OneHotEncoderModel } from './feature/one-hot-encoder.ts';
export { PCA, PCAModel } from './feature/pca.ts';
export { MinMaxScaler, MinMaxScalerModel, StandardScaler, StandardScalerModel } from './feature/scalers.ts';
export { IndexToString, StringIndexer, StringIndexerModel } from './feature/string-indexer.ts';
export { CountVectorizer, CountVectorizerModel, HashingTF } from './feature/term-frequency.ts';
export { Tokenizer } from './feature/tokenizer.ts';
export { VectorAssembler } from './feature/vector-assembler.ts';
export { LinearRegression, LinearRegressionModel } from './linear/linear-regression.ts';
export { LogisticRegression, LogisticRegressionModel } from './linear/logistic-regression.ts';
export { NaiveBayes, NaiveBayesModel } from './linear/naive-bayes.ts';
export { Pipeline, PipelineModel } from './pipeline/pipeline.ts';
export { ALS } from './recommendation/als.ts';
export { ALSModel } from './recommendation/als-model.ts';
export * from './tree/estimators.ts';
export {
  DecisionTreeClassificationModel,
  DecisionTreeRegressionModel,
  GBTClassificationModel,
  GBTRegressionModel,
  RandomForestClassificationModel,
  RandomForestRegressionModel,
} from './tree/models.ts';
export {
  CrossValidator,
  CrossValidatorModel,
  TrainValidationSplit,
  TrainValidationSplitModel,
} from './tuning/validation.ts';
